package evaluation

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/model"
)

const maxNoteLength = 2000

// NameVersion stars a version, and sets its name and its note where they are not nil.
func (s *Service) NameVersion(ctx context.Context, node string, number int, name, note *string) (*model.Node, error) {
	return s.editVersion(ctx, node, number, func(d *nodeEdit, version *model.Version) error {
		changed := *version
		changed.Starred = true
		if name != nil {
			changed.Name = NormalizeName(*name)
		}
		if note != nil {
			changed.Note = strings.TrimSpace(strings.ReplaceAll(*note, "\r\n", "\n"))
		}
		if changed.Name != "" {
			if err := checkName("version's name", changed.Name); err != nil {
				return err
			}
		}
		if utf8.RuneCountInString(changed.Note) > maxNoteLength {
			return fault.New(fault.BadInput, "a version's note has at most %s", format.Plural(maxNoteLength, "character"))
		}
		d.Versions[number-1] = &changed
		return nil
	})
}
