package main

import (
	"fmt"
	"regexp"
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
		nodeAddField(cfg), nodeChangeField(cfg), nodeRemove(cfg, "field", "removeField", "Remove a field; its annotations stay stored"),
		nodeAddGroup(cfg), nodeChangeGroup(cfg), nodeRemove(cfg, "group", "removeGroup", "Remove a group with all that it holds"),
	}
}

// edit applies one TaxonomyEdit, and says what it did.
func (s *session) edit(member string, value any, format string, args ...any) error {
	return s.change(`mutation($node: String!, $edit: TaxonomyEdit!) { editTaxonomy(node: $node, edits: [$edit]) { name } }`,
		client.Vars{"edit": client.Vars{member: value}}, format, args...)
}

func nodeSetTaxonomy(cfg *connect.Options) *cobra.Command {
	return &cobra.Command{
		Use: "set-taxonomy NODE FILE", Short: "Replace the taxonomy", Args: arguments(2, 2),
		Long: "Replaces the taxonomy. Fields keep their history by id, then alias, then path.",
		Example: `  fieldscore taxonomy --node invoices --ids > taxonomy.yaml
  fieldscore node set-taxonomy invoices taxonomy.yaml`,
		RunE: action(cfg, func(s *session, args []string) error {
			file := plainFile(args[0])
			if err := s.upload([]*input{file}); err != nil {
				return err
			}
			return s.change(`mutation($node: String!, $file: TaxonomyFile!) { setTaxonomy(node: $node, taxonomy: $file) { name } }`,
				client.Vars{"file": file.variable()}, "Replaced the taxonomy of %s.", s.node)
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
			if text, err = readStdin(s.ctx); err != nil {
				return err
			}
			text = strings.TrimSpace(text)
		}
		const done = "Changed the instructions of %s."
		switch {
		case cmd.Flags().Changed("field"):
			return s.edit("changeField", client.Vars{"path": *field, "instructions": text}, done, *field)
		case cmd.Flags().Changed("group"):
			return s.edit("changeGroup", client.Vars{"path": *group, "instructions": text}, done, *group)
		}
		return s.edit("instructions", text, done, s.node)
	})
	return cmd
}

func nodeRemove(cfg *connect.Options, noun, member, short string) *cobra.Command {
	return &cobra.Command{
		Use: "remove-" + noun + " NODE PATH", Short: short, Args: arguments(2, 2),
		RunE: action(cfg, func(s *session, args []string) error {
			return s.edit(member, args[0], "Removed %s %s.", noun, args[0])
		}),
	}
}

const optionUsage = "set a matching option, as `NAME=VALUE`, such as ignoreCase=true; NAME= unsets it; repeatable"

// optionNames are those of optionFields, without the members that it selects within them.
var optionNames = strings.Fields(regexp.MustCompile(`\{[^{}]*\}`).ReplaceAllString(optionFields[1:len(optionFields)-1], ""))

// withOptions returns matching options with the assignments made.
func withOptions(current map[string]any, assignments []string) (client.Vars, error) {
	options := client.Vars{}
	for name, value := range current {
		if value != nil {
			options[name] = value
		}
	}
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
	return options, nil
}

func nodeSetDefaults(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "set-defaults NODE", Short: "Change the matching options that all fields share", Args: arguments(1, 1),
		Example: `  fieldscore node set-defaults invoices --option 'emptyValues=["N/A"]'`,
	}
	assignments := cmd.Flags().StringArray("option", nil, optionUsage)
	_ = cmd.MarkFlagRequired("option")
	cmd.RunE = action(cfg, func(s *session, _ []string) error {
		var current map[string]any
		if err := s.get(`query($node: String!) { extractNode(name: $node) { definition { taxonomy { defaults `+optionFields+` } } } }`,
			nil, "extractNode.definition.taxonomy.defaults", &current); err != nil {
			return err
		}
		options, err := withOptions(current, *assignments)
		if err != nil {
			return err
		}
		return s.edit("defaults", options, "Changed the default options of %s.", s.node)
	})
	return cmd
}

// bindField adds the flags that describe a field, and returns a way to the members that they set, options apart.
func bindField(cmd *cobra.Command) (members func() client.Vars, options *[]string) {
	flags := cmd.Flags()
	kind := choiceFlag(cmd, "type", "", "how its values are compared", "text", "number", "money", "date", "boolean", "choice")
	flags.String("instructions", "", "the `TEXT` that tells the model what to extract")
	flags.StringArray("alias", nil, "another `PATH` that inputs may use for it; repeatable, and replaces the earlier ones")
	choices := flags.StringArray("choice", nil, "a choice, as `VALUE[=ALIAS,...]`; repeatable, and replaces the earlier ones")
	return func() client.Vars {
		field := sharedMembers(cmd, "group")
		if *kind != "" {
			field["type"] = enum(*kind)
		}
		if flags.Changed("choice") {
			list := []client.Vars{}
			for _, text := range nonEmpty(*choices) {
				value, aliases, _ := strings.Cut(text, "=")
				list = append(list, client.Vars{"value": value, "aliases": nonEmpty(strings.Split(aliases, ","))})
			}
			field["choices"] = list
		}
		return field
	}, flags.StringArray("option", nil, optionUsage)
}

// sharedMembers returns what the flags that fields and groups share have set. holder is the member that names the group above.
func sharedMembers(cmd *cobra.Command, holder string) client.Vars {
	flags, members := cmd.Flags(), given(cmd, "name", "instructions")
	if flags.Changed("move-to") {
		members[holder], _ = flags.GetString("move-to")
	}
	if flags.Changed("position") {
		members["position"], _ = flags.GetInt("position")
	}
	if flags.Changed("alias") {
		aliases, _ := flags.GetStringArray("alias")
		members["aliases"] = nonEmpty(aliases)
	}
	if flags.Changed("repeating") {
		members["repeating"], _ = flags.GetBool("repeating")
	}
	return members
}

func bindPlace(cmd *cobra.Command) {
	cmd.Flags().String("name", "", "give it a new `NAME`")
	cmd.Flags().String("move-to", "", "move it to the group at this `PATH`; '' is the document itself")
	cmd.Flags().Int("position", 0, "move it to place `N` within its group, from 0")
}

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
	members, assignments := bindField(cmd)
	cmd.RunE = action(cfg, func(s *session, args []string) (err error) {
		field := members()
		field["group"], field["name"] = splitPath(args[0])
		if field["options"], err = withOptions(nil, *assignments); err != nil {
			return err
		}
		return s.edit("addField", field, "Added field %s.", args[0])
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
	bindPlace(cmd)
	members, assignments := bindField(cmd)
	cmd.RunE = action(cfg, func(s *session, args []string) error {
		field := members()
		if len(*assignments) > 0 {
			current, err := fieldOptions(s, args[0])
			if err != nil {
				return err
			}
			if field["options"], err = withOptions(current, *assignments); err != nil {
				return err
			}
		}
		if len(field) == 0 {
			return usageError("give a flag that says what to change")
		}
		field["path"] = args[0]
		return s.edit("changeField", field, "Changed field %s.", args[0])
	})
	return cmd
}

// fieldOptions returns the options that a field sets now, since an edit replaces all of them.
func fieldOptions(s *session, path string) (map[string]any, error) {
	var fields []fieldRule
	if err := s.get(`query($node: String!) { extractNode(name: $node) { definition { taxonomy { fields { `+fieldRuleFields+` } } } } }`,
		nil, "extractNode.definition.taxonomy.fields", &fields); err != nil {
		return nil, err
	}
	var paths []string
	for _, field := range fields {
		if field.Path == path {
			return field.Options, nil
		}
		paths = append(paths, field.Path)
	}
	return nil, fmt.Errorf("there is no field %q%s", path, fault.DidYouMean(path, paths))
}

func bindGroup(cmd *cobra.Command) {
	cmd.Flags().Bool("repeating", false, "make it a table; --repeating=false does the reverse")
	cmd.Flags().String("instructions", "", "the `TEXT` that tells the model what to extract")
}

func nodeAddGroup(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "add-group NODE PATH", Short: "Add an empty group or table", Args: arguments(2, 2),
		Example: `  fieldscore node add-group invoices payments --repeating`,
	}
	bindGroup(cmd)
	cmd.RunE = action(cfg, func(s *session, args []string) error {
		group := sharedMembers(cmd, "parent")
		group["parent"], group["name"] = splitPath(args[0])
		return s.edit("addGroup", group, "Added group %s.", args[0])
	})
	return cmd
}

func nodeChangeGroup(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use: "change-group NODE PATH", Short: "Change, rename or move a group", Args: arguments(2, 2),
		Example: `  fieldscore node change-group invoices items --name lines`,
	}
	bindPlace(cmd)
	bindGroup(cmd)
	cmd.Flags().StringArray("alias", nil, "another `PATH` that inputs may use for it; repeatable, and replaces the earlier ones")
	cmd.RunE = action(cfg, func(s *session, args []string) error {
		group := sharedMembers(cmd, "parent")
		if len(group) == 0 {
			return usageError("give a flag that says what to change")
		}
		group["path"] = args[0]
		return s.edit("changeGroup", group, "Changed group %s.", args[0])
	})
	return cmd
}
