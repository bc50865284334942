package evaluation

import (
	"bytes"
	"cmp"
	"context"

	"github.com/fieldscore/fieldscore/internal/annotate"
	"github.com/fieldscore/fieldscore/internal/draft"
	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// updater gives documents what the records of an upload state. It is safe for concurrent use.
type updater struct {
	in       *loaded
	ix       *taxonomy.Index
	meter    *meter
	fields   *submission
	uploaded *uploaded

	undone sample // documents whose corrections the upload would undo
	erased sample // documents whose annotations it would replace with keys that are no fields
}

// add writes a new document, from the record at a position.
func (u *updater) add(ctx context.Context, w *reviser, position int, number uint32) error {
	doc := model.Document{Record: record.Record{Annotation: record.None}, Doc: number, FieldSet: u.fields.all}
	if err := u.apply(ctx, w, position, &doc); err != nil {
		return err
	}
	return w.put(ctx, nil, &doc)
}

// update is the alter of a stored document.
func (u *updater) update(ctx context.Context, w *reviser, doc *model.Document) error {
	before := *doc
	position, _ := u.in.Find(doc.ID)
	err := u.apply(ctx, w, position, doc)
	if before.Corrected && (before.Hash != doc.Hash || before.Annotation != doc.Annotation) {
		u.undone.add(doc.ID)
	}
	return err
}

// apply changes a document by the record at a position. What the record leaves out stays.
func (u *updater) apply(ctx context.Context, w *reviser, position int, doc *model.Document) (err error) {
	if w.upload == nil {
		w.upload = u.in.Reader()
	}
	var r record.Record
	if _, err := w.upload.Read(position, &r); err != nil {
		return err
	}
	others, pending := annotate.TakeList(r.Extra, annotate.PendingKey)
	others, models := annotate.TakeList(others, annotate.DraftedKey)
	retyped := r.DocumentType != "" && u.ix.TypeOf(r.ID, r.DocumentType) != u.ix.TypeOf(r.ID, doc.DocumentType)
	if earlier := doc.PartOf(u.in.readBy); r.Given == record.ValuesBare && !retyped && hasField(earlier, doc.Values) && !hasField(earlier, r.Values) {
		u.erased.add(doc.ID)
	}
	if r.Given != record.ValuesLeftOut {
		doc.Review = reviewAfterUpload(doc, r.Values, models)
		doc.Values = r.Values
		doc.Hash = r.Values.Hash()
		doc.Corrected = false
		doc.Extra = record.Without(doc.Extra, record.KeysOfValues...)
	}
	if r.Given != record.ValuesLeftOut || pending != nil || retyped {
		u.fields.submit(doc, pending)
	}
	if r.Tags != nil {
		doc.Tags = r.Tags
	}
	doc.ID = r.ID
	doc.Annotation = cmp.Or(r.Annotation, doc.Annotation)
	if retyped || doc.Annotation == record.Full {
		doc.Review = withoutDoubts(doc.Review)
	}
	doc.Text = cmp.Or(r.Text, doc.Text)
	doc.URI = cmp.Or(r.URI, doc.URI)
	doc.Extra = record.Update(doc.Extra, others)
	if r.DocumentType != "" {
		doc.DocumentType = r.DocumentType
		doc.Extra = record.Without(doc.Extra, record.TypeKey) // where format 1 kept it
	}
	if r.Values != nil || r.DocumentType != "" {
		if err := u.ix.CheckType(doc.ID, doc.DocumentType); err != nil {
			return fault.New(fault.BadInput, "%s: %v", u.in.name, err)
		}
	}
	if r.Source != nil {
		doc.File, err = w.AddSource(ctx, doc, r.Source)
	}
	if r.Given != record.ValuesLeftOut {
		u.uploaded.note(position, doc)
	}
	u.meter.done.Add(1)
	return err
}

// reviewAfterUpload returns what still holds of a document's review once it has other values, drafted by some models.
func reviewAfterUpload(doc *model.Document, values record.Tree, models []string) model.Review {
	if !doc.Review.IsZero() && bytes.Equal(values.JSON(), doc.Values.JSON()) {
		return doc.Review
	}
	review := model.Review{Seen: doc.Review.Seen}
	if !doc.Review.IsZero() && values.Hash() == doc.Hash {
		review.DraftedBy = doc.Review.DraftedBy
		review.ByHand = doc.Review.ByHand
		return review
	}
	for _, name := range models {
		review.DraftedBy = append(review.DraftedBy, model.Drafter{Model: name})
	}
	return review
}

// withoutDoubts is the review of a confirmed annotation. Its spot checks stay open, since they need a real look.
func withoutDoubts(review model.Review) model.Review {
	if review.Doubts() == 0 {
		return review
	}
	return draft.Without(review, func(t model.Task) bool { return t.Kind != model.SpotCheck })
}

// hasField reports whether values have a key that a taxonomy knows.
func hasField(ix *taxonomy.Index, values record.Tree) bool {
	if len(values) == 0 {
		return false
	}
	for key := range values.View().Members() {
		target := ix.Resolve("", string(key))
		if target.Field != nil || target.Group != nil || target.Within {
			return true
		}
	}
	return false
}

// checkLosses refuses an upload that would lose work, unless the merge allows that.
func (u *updater) checkLosses(merge Merge) error {
	if merge.Replace {
		return nil
	}
	if u.erased.count > 0 {
		return fault.New(fault.Conflict, "%s would replace the annotations of %s (%s) with keys or columns of which none is a field. "+
			`Leave those out to keep the annotations, or put them under "values" to replace them`,
			u.in.name, format.Plural(u.erased.count, "document"), &u.erased)
	}
	if u.undone.count == 0 || merge.OverwriteCorrections {
		return nil
	}
	setting := "`replaceDataset`"
	if merge.alone {
		setting = "`overwriteCorrections`"
	}
	return fault.New(fault.Conflict, "%s would undo later corrections in %s (%s). Export the dataset to keep them; to overwrite them, set %s",
		u.in.name, format.Plural(u.undone.count, "document"), &u.undone, setting)
}
