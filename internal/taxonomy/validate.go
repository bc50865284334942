package taxonomy

import (
	"math"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/value"
)

const (
	// DefaultMaxFields is the limit on fields where none is given.
	DefaultMaxFields = 10_000
	// maxMembers is how many fields and groups ids can tell apart.
	maxMembers = math.MaxUint16
	// maxPathBytes, maxPathSteps and maxSteps bound the size of an index.
	maxPathBytes = 2000
	maxPathSteps = 100
	maxSteps     = 4 * maxMembers
)

// Validate reports the first thing that makes t unfit for scoring. A maxFields of 0 is DefaultMaxFields.
func (t *Taxonomy) Validate(maxFields int) error {
	_, err := t.validate(maxFields)
	return err
}

// validator keeps the first error, and the *Field or *Group that it is about.
type validator struct {
	err     error
	culprit any
	paths   map[string]bool
	// closed says what the groups are that no dotted name may lead into, by their paths.
	closed map[string]string
	ids    map[ID]string
	steps  int
}

func (v *validator) fail(culprit any, code fault.Code, format string, args ...any) {
	if v.err == nil {
		v.err, v.culprit = fault.New(code, format, args...), culprit
	}
}

func (t *Taxonomy) checkSize(maxFields int) error {
	if maxFields <= 0 {
		maxFields = DefaultMaxFields
	}
	fields, groups := 0, -1
	t.walk("", func(g *Group, _ string) {
		fields += len(g.Fields)
		groups++
	})
	switch {
	case t.refusal != nil:
		return t.refusal
	case t.dataKeys != "" && (fields > maxFields || fields+groups > maxMembers):
		return fault.New(fault.LimitExceeded, "the taxonomy would have %d fields, which is past the limit (`maxFields`): %s", fields, t.dataKeys)
	case fields > maxFields && maxFields < maxMembers:
		return fault.New(fault.LimitExceeded, "the taxonomy has %d fields and the limit is %d; `maxFields` raises it", fields, maxFields)
	case fields+groups > maxMembers:
		return errTooManyMembers()
	case len(t.Types()) > MaxTypes:
		return errTooManyTypes()
	}
	return nil
}

func errTooManyTypes() error {
	return fault.New(fault.LimitExceeded, "a taxonomy can have at most %d document types", MaxTypes)
}

func (t *Taxonomy) validate(maxFields int) (culprit any, err error) {
	if err := t.checkSize(maxFields); err != nil {
		return nil, err
	}
	closed := map[string]string{}
	t.walk("", func(g *Group, path string) {
		if g.Repeating {
			closed[path] = "table"
		} else if g.IsType {
			closed[path] = "document type"
		}
	})
	if err := (value.Rule{Type: value.Text, Options: t.Defaults}).Validate(); err != nil {
		return &t.Defaults, fault.New(fault.BadInput, "defaults: %v", err)
	}
	v := validator{closed: closed, paths: map[string]bool{}, ids: map[ID]string{}}
	t.walk("", v.group)
	return v.culprit, v.err
}

func errTooManyMembers() error {
	return fault.New(fault.LimitExceeded, "a taxonomy can have at most %d fields and groups, whatever `maxFields` says", maxMembers)
}

func (v *validator) group(g *Group, path string) {
	if v.err != nil {
		return
	}
	members := g.children()
	named, aliased := map[string]member{}, map[string]member{}
	for i := range members {
		m := &members[i]
		m.path = Join(path, m.name)
		v.member(*m, path)
		named[m.path] = *m
	}
	for _, m := range members {
		for _, alias := range *m.aliases {
			owner, taken := named[alias]
			if !taken || owner.claimsPath() {
				owner, taken = aliased[alias]
				taken = taken && !owner.claimsPath() && !m.claimsPath()
			}
			if strings.TrimSpace(alias) == "" {
				v.fail(m.pointer(), fault.BadInput, "%s %q has an empty alias", m.noun(), m.path)
			} else if taken && owner.path != m.path {
				v.fail(m.pointer(), fault.BadInput, "the alias %q of %s %q also names the %s %q; a key can stand for only one of them",
					alias, m.noun(), m.path, owner.noun(), owner.path)
			}
			aliased[alias] = m
		}
	}
}

func (v *validator) member(m member, parentPath string) {
	switch {
	case strings.TrimSpace(m.name) == "":
		v.fail(m.pointer(), fault.BadInput, "a %s in %s has no name", m.noun(), describeGroup(parentPath))
	case v.paths[m.path] && m.group != nil && m.group.IsType:
		v.fail(m.pointer(), fault.BadInput, "the document type %q has the name of another type, or of a field or group outside the types", m.name)
	case v.paths[m.path]:
		v.fail(m.pointer(), fault.BadInput, "two fields or groups have the path %q", m.path)
	case *m.id != 0 && v.ids[*m.id] != "":
		v.fail(m.pointer(), fault.BadInput, "%q and %q both have the id %d; leave the id out of a new field or group", v.ids[*m.id], m.path, *m.id)
	}
	v.paths[m.path], v.ids[*m.id] = true, m.path
	for _, path := range slices.Concat([]string{m.path}, *m.aliases, *m.former) {
		if len(path) > maxPathBytes || strings.Count(path, ".") >= maxPathSteps {
			v.fail(m.pointer(), fault.LimitExceeded, "the path %.60q… is too long: the limits are %d bytes and %d steps", path, maxPathBytes, maxPathSteps)
		}
		v.steps += 1 + strings.Count(strings.TrimPrefix(path, parentPath+"."), ".")
	}
	for i := len(m.path) - len(m.name); v.err == nil && i < len(m.path); i++ {
		if m.path[i] == '.' && v.closed[m.path[:i]] != "" {
			v.fail(m.pointer(), fault.BadInput, "the path of the %s %q leads into the %s %q; list it in that group", m.noun(), m.path, v.closed[m.path[:i]], m.path[:i])
		}
	}
	if v.steps > maxSteps {
		v.fail(nil, fault.LimitExceeded, "the taxonomy's names and aliases have more than %d parts in all", maxSteps)
	}
	if g := m.group; g != nil && g.IsType {
		if parentPath != "" || g.Repeating {
			v.fail(g, fault.BadInput, "the document type %q can neither repeat nor lie in a group", g.Name)
		}
		if err := (value.Rule{Type: value.Text, Options: g.TypeDefaults}).Validate(); err != nil {
			v.fail(g, fault.BadInput, "the defaults of the document type %q: %v", g.Name, err)
		}
	}
	if f := m.field; f != nil {
		if err := (value.Rule{Type: f.Type, Options: f.Options, Choices: f.Choices}).Validate(); err != nil {
			v.fail(f, fault.BadInput, "field %q: %v", m.path, err)
		}
		if judge := f.Judge; judge != nil && *judge != "" && (f.Type != value.Text || f.CompareAs != nil) {
			v.fail(f, fault.BadInput, "field %q: only a field that is compared as text can have a judge", m.path)
		}
	}
}

func (m member) pointer() any {
	if m.field != nil {
		return m.field
	}
	return m.group
}

// claimsPath reports whether m lists its own name or path as an alias, which is how people say that it takes over
// what stored documents hold under that key.
func (m member) claimsPath() bool {
	return slices.Contains(*m.aliases, m.path) || slices.Contains(*m.aliases, m.name)
}

func describeGroup(path string) string {
	if path == "" {
		return "the document"
	}
	return "the group " + quote(path)
}
