package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
	"github.com/fieldscore/fieldscore/internal/fault"
)

// taxonomyEdits returns the commands under node that change its taxonomy.
func taxonomyEdits(cfg *connect.Options) []*cobra.Command {
	return []*cobra.Command{
		nodeSetTaxonomy(cfg), nodeInstruct(cfg), nodeSetDefaults(cfg),
		nodeAddField(cfg), nodeChangeField(cfg), nodeRemoveField(cfg),
		nodeAddGroup(cfg), nodeChangeGroup(cfg), nodeRemoveGroup(cfg), nodeAddType(cfg),
	}
}

// edit applies an edit. One that was made from what the taxonomy holds gives its fingerprint, and is refused if
// someone has changed the taxonomy since.
func (s *session) edit(edit client.TaxonomyEdit, basedOn *string) error {
	_, err := client.EditTaxonomy(s.ctx, s, s.node, edit, basedOn)
	return err
}

func nodeSetTaxonomy(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use: "set-taxonomy NODE PATH", Short: "Replace the taxonomy", Args: arguments(2, 2),
		Long: "Replaces the taxonomy with a file, or a folder or zip that has one for each\ndocument type. Fields keep their history by id, then alias, then path.",
		Example: `  fieldscore taxonomy --node invoices --ids > taxonomy.yaml
  fieldscore node set-taxonomy invoices taxonomy.yaml`,
		RunE: action(cfg, func(s *session, args []string) error {
			file := taxonomyAt(args[0])
			if err := s.upload([]*input{file}); err != nil {
				return err
			}
			_, err := client.SetTaxonomy(s.ctx, s, s.node, *file.taxonomy(), nil)
			return confirm(err, "Replaced the taxonomy of %s.", s.node)
		}),
	}
}

func nodeInstruct(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "instruct NODE TEXT", Short: "Replace the instructions of a field, a group or the whole", Args: arguments(2, 2),
		Long: "Replaces the instructions for the whole document, or those of one field or group.\nA TEXT of \"-\" is read from standard input.",
		Example: `  fieldscore node instruct invoices --field total 'The amount due, with tax.'
  fieldscore node instruct invoices - < prompt.txt`,
	}
	field := cmd.Flags().String("field", "", "the field's `PATH`")
	group := cmd.Flags().String("group", "", "the group's `PATH`")
	cmd.MarkFlagsMutuallyExclusive("field", "group")
	cmd.RunE = action(cfg, func(s *session, args []string) (err error) {
		text := args[0]
		if text == client.Stdin {
			text, err = readStdin(s.ctx)
			if err != nil {
				return err
			}
			text = strings.TrimSpace(text)
		}
		var edit client.TaxonomyEdit
		switch {
		case cmd.Flags().Changed("field"):
			edit.ChangeField = &client.ChangeField{Path: *field, Instructions: &text}
		case cmd.Flags().Changed("group"):
			edit.ChangeGroup = &client.ChangeGroup{Path: *group, Instructions: &text}
		default:
			edit.Instructions = &text
		}
		return confirm(s.edit(edit, nil), "Changed the instructions of %s.", cmp.Or(*field, *group, s.node))
	})
	return cmd
}

func nodeRemoveField(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use: "remove-field NODE PATH", Short: "Remove a field; its annotations stay stored", Args: arguments(2, 2),
		RunE: action(cfg, func(s *session, args []string) error {
			return confirm(s.edit(client.TaxonomyEdit{RemoveField: &args[0]}, nil), "Removed field %s.", args[0])
		}),
	}
}

func nodeRemoveGroup(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use: "remove-group NODE PATH", Short: "Remove a group or a document type with all that it holds", Args: arguments(2, 2),
		RunE: action(cfg, func(s *session, args []string) error {
			return confirm(s.edit(client.TaxonomyEdit{RemoveGroup: &args[0]}, nil), "Removed group %s.", args[0])
		}),
	}
}

const optionUsage = "set a matching option, as `NAME=VALUE`, such as ignoreCase=true; NAME= unsets it; repeatable"

// withOptions returns matching options with the assignments made.
func withOptions(current client.MatchOptions, assignments []string) (*client.Vars, error) {
	options := client.Members(current)
	optionNames := client.OptionNames()
	for _, text := range assignments {
		name, value, err := assignment("option", text)
		switch {
		case err != nil:
			return nil, err
		case !slices.Contains(optionNames, name):
			return nil, usageError("%q is not a matching option%s", name, fault.DidYouMean(name, optionNames))
		case value == "":
			delete(options, name)
		default:
			options[name] = value
		}
	}
	return &options, nil
}

func nodeSetDefaults(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "set-defaults NODE", Short: "Change the matching options that all fields share", Args: arguments(1, 1),
		Example: `  fieldscore node set-defaults invoices --option 'emptyValues=["N/A"]'`,
	}
	assignments := cmd.Flags().StringArray("option", nil, optionUsage)
	_ = cmd.MarkFlagRequired("option")
	cmd.RunE = action(cfg, func(s *session, _ []string) error {
		rules, err := s.matchingRules()
		if err != nil {
			return err
		}
		options, err := withOptions(rules.Defaults, *assignments)
		if err != nil {
			return err
		}
		return confirm(s.edit(client.TaxonomyEdit{Defaults: options}, &rules.Fingerprint), "Changed the default options of %s.", s.node)
	})
	return cmd
}

// bindField adds the flags that describe a field, and returns a way to what they set, and the assignments of options.
func bindField(cmd *cobra.Command) (read func() client.ChangeField, options *[]string) {
	flags := cmd.Flags()
	kind := choiceFlag(cmd, "type", "", "how its values are compared", "text", "number", "money", "date", "boolean", "choice")
	flags.String("instructions", "", instructionsUsage)
	aliases := bindAliases(cmd)
	choices := flags.StringArray("choice", nil, "a choice, as `VALUE[=ALIAS,...]`; repeatable, and replaces the earlier ones")
	options = flags.StringArray("option", nil, optionUsage)
	return func() client.ChangeField {
		field := client.ChangeField{Type: client.Optional(client.Enum[client.FieldType](*kind)), Instructions: given(cmd, "instructions"), Aliases: aliases()}
		if flags.Changed("choice") {
			field.Choices = []client.ChoiceInput{}
		}
		for _, text := range nonEmpty(*choices) {
			value, others, _ := strings.Cut(text, "=")
			field.Choices = append(field.Choices, client.ChoiceInput{Value: value, Aliases: nonEmpty(strings.Split(others, ","))})
		}
		return field
	}, options
}

const instructionsUsage = "the `TEXT` that tells the model what to extract"

// bindAliases adds --alias, and returns a way to its list, which is nil without the flag.
func bindAliases(cmd *cobra.Command) func() []string {
	aliases := cmd.Flags().StringArray("alias", nil, "another `PATH` that inputs may use for it; repeatable, and replaces the earlier ones")
	return func() []string { return client.Value(ifGiven(cmd, "alias", new(nonEmpty(*aliases)))) }
}

// bindPlace adds the flags that rename and move, and returns where the position will be.
func bindPlace(cmd *cobra.Command) *int {
	cmd.Flags().String("name", "", "give it a new `NAME`")
	cmd.Flags().String("move-to", "", "move it to the group at this `PATH`; '' is the document itself")
	return cmd.Flags().Int("position", 0, "move it to place `N` within its group, from 0")
}

// changesNothing tells whether an edit has no member but its path.
func changesNothing(edit any) bool { return len(client.Members(edit)) == 1 }

// splitPath returns the path of the group above, and the last name.
func splitPath(path string) (above, name string) {
	at := strings.LastIndex(path, ".")
	return path[:max(at, 0)], path[at+1:]
}

func nodeAddField(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "add-field NODE PATH", Short: "Add a field", Args: arguments(2, 2),
		Long: `Adds a field, of type text unless --type says otherwise. It is not scored in
older documents that do not mention it, until they are added again or
'fieldscore dataset confirm-missing' says that they do not have it.`,
		Example: `  fieldscore node add-field invoices items.discount --type money
  fieldscore node add-field invoices status --type choice --choice paid=settled --choice open`,
	}
	read, assignments := bindField(cmd)
	cmd.RunE = action(cfg, func(s *session, args []string) error {
		options, err := withOptions(client.MatchOptions{}, *assignments)
		if err != nil {
			return err
		}
		set := read()
		field := client.AddField{
			Type: cmp.Or(client.Value(set.Type), client.FieldTypeText), Instructions: set.Instructions,
			Aliases: set.Aliases, Choices: set.Choices, Options: options,
		}
		field.Group, field.Name = splitPath(args[0])
		return confirm(s.edit(client.TaxonomyEdit{AddField: &field}, nil), "Added field %s.", args[0])
	})
	return cmd
}

func nodeChangeField(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "change-field NODE PATH", Short: "Change, rename or move a field", Args: arguments(2, 2),
		Long: "Changes what the flags name and leaves the rest. A field that is renamed or moved\nkeeps its annotations and its history.",
		Example: `  fieldscore node change-field invoices vendor --name supplier
  fieldscore node change-field invoices total --type money --option tolerance=0.01
  fieldscore node change-field invoices unit --option 'remove=["^Unit ", " ea$"]'
  fieldscore node change-field invoices fuel --option 'valueAliases=[{"value": "Diesel", "aliases": ["DI"]}]'`,
	}
	position := bindPlace(cmd)
	read, assignments := bindField(cmd)
	cmd.RunE = action(cfg, func(s *session, args []string) error {
		field := read()
		field.Path = args[0]
		field.Name = given(cmd, "name")
		field.Group = given(cmd, "move-to")
		field.Position = ifGiven(cmd, "position", position)
		var basedOn *string
		if len(*assignments) > 0 { // an edit replaces all options, so it starts from those that the field has
			rules, err := s.matchingRules()
			if err != nil {
				return err
			}
			current, err := optionsOf(rules.Fields, field.Path)
			if err != nil {
				return err
			}
			field.Options, err = withOptions(current, *assignments)
			if err != nil {
				return err
			}
			basedOn = &rules.Fingerprint
		}
		if changesNothing(field) {
			return usageError("give a flag that says what to change")
		}
		return confirm(s.edit(client.TaxonomyEdit{ChangeField: &field}, basedOn), "Changed field %s.", args[0])
	})
	return cmd
}

func optionsOf(fields []client.FieldRule, path string) (client.MatchOptions, error) {
	var paths []string
	for _, field := range fields {
		if field.Path == path {
			return field.Options, nil
		}
		paths = append(paths, field.Path)
	}
	return client.MatchOptions{}, fmt.Errorf("there is no field %q%s", path, fault.DidYouMean(path, paths))
}

// bindGroup adds the flags that describe a group, and returns where the value of --repeating will be.
func bindGroup(cmd *cobra.Command) *bool {
	cmd.Flags().String("instructions", "", instructionsUsage)
	return cmd.Flags().Bool("repeating", false, "make it a table; --repeating=false does the reverse")
}

func nodeAddGroup(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "add-group NODE PATH", Short: "Add an empty group or table", Args: arguments(2, 2),
		Example: `  fieldscore node add-group invoices payments --repeating`,
	}
	repeating := bindGroup(cmd)
	cmd.RunE = action(cfg, func(s *session, args []string) error {
		group := client.AddGroup{Repeating: *repeating, Instructions: given(cmd, "instructions")}
		group.Parent, group.Name = splitPath(args[0])
		return confirm(s.edit(client.TaxonomyEdit{AddGroup: &group}, nil), "Added group %s.", args[0])
	})
	return cmd
}

func nodeAddType(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use: "add-type NODE NAME", Short: "Add an empty document type", Args: arguments(2, 2),
		Long: `Adds a document type. The paths of its fields start with its name, and the other
commands change and remove it as they do a group.`,
		Example: `  fieldscore node add-type inbox receipt
  fieldscore node add-field inbox receipt.total --type money`,
		RunE: action(cfg, func(s *session, args []string) error {
			return confirm(s.edit(client.TaxonomyEdit{AddDocumentType: &args[0]}, nil), "Added document type %s.", args[0])
		}),
	}
}

func nodeChangeGroup(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "change-group NODE PATH", Short: "Change, rename or move a group or a document type", Args: arguments(2, 2),
		Example: `  fieldscore node change-group invoices items --name lines`,
	}
	position := bindPlace(cmd)
	repeating := bindGroup(cmd)
	aliases := bindAliases(cmd)
	cmd.RunE = action(cfg, func(s *session, args []string) error {
		group := client.ChangeGroup{
			Path: args[0], Name: given(cmd, "name"), Parent: given(cmd, "move-to"), Position: ifGiven(cmd, "position", position),
			Repeating: ifGiven(cmd, "repeating", repeating), Instructions: given(cmd, "instructions"), Aliases: aliases(),
		}
		if changesNothing(group) {
			return usageError("give a flag that says what to change")
		}
		return confirm(s.edit(client.TaxonomyEdit{ChangeGroup: &group}, nil), "Changed group %s.", args[0])
	})
	return cmd
}
