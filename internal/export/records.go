package export

import (
	"context"
	"io"
	"time"

	"github.com/klauspost/compress/zip"

	"github.com/fieldscore/fieldscore/internal/annotate"
	"github.com/fieldscore/fieldscore/internal/input"
	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/record"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
)

// lines returns a function that writes a record as one line of JSON.
func lines(w io.Writer) func(*record.Record) error {
	var line []byte
	return func(r *record.Record) error {
		line = append(r.AppendJSON(line[:0]), '\n')
		_, err := w.Write(line)
		return err
	}
}

func (e *export) predictions(ctx context.Context, w io.Writer) error {
	return e.store.EachPredictionOf(ctx, e.run, lines(w))
}

func (e *export) taxonomy(_ context.Context, w io.Writer) error {
	_, err := w.Write(e.node.Definition.Index.Taxonomy.YAML())
	return err
}

func (e *export) eachDocument(ctx context.Context, visit func(*model.Document) error) error {
	var docs []uint32
	err := e.store.EachHead(ctx, e.documents, nil, func(h query.Head) {
		if h.Chosen {
			docs = append(docs, h.Doc)
		}
	})
	if err != nil {
		return err
	}
	ix := e.node.Definition.Index
	pending := make([]map[*taxonomy.Group][]string, len(e.node.FieldSets)) // by type
	for set := range pending {
		pending[set] = map[*taxonomy.Group][]string{}
		ids := e.node.Pending(ix, uint32(set))
		for _, field := range ix.Fields {
			if documentType := field.Group.DocumentType(); ids[field.ID] {
				pending[set][documentType] = append(pending[set][documentType], field.Path)
			}
		}
	}
	return e.store.ExportDocuments(ctx, e.node.Dataset, docs, func(d *model.Document) error {
		if paths := pending[d.FieldSet][d.TypeIn(ix)]; paths != nil {
			d.Extra = annotate.WithList(d.Extra, annotate.PendingKey, paths)
		}
		if renamed := d.TypeIn(ix); renamed != nil && d.DocumentType != "" && taxonomy.Fold(d.DocumentType) != taxonomy.Fold(renamed.Name) {
			d.DocumentType = renamed.Name
		}
		if models := d.Review.Models(); models != nil {
			d.Extra = annotate.WithList(d.Extra, annotate.DraftedKey, models)
		}
		return visit(d)
	})
}

func (e *export) dataset(ctx context.Context, w io.Writer) error {
	write := lines(w)
	return e.eachDocument(ctx, func(d *model.Document) error { return write(&d.Record) })
}

func (e *export) datasetZip(ctx context.Context, w io.Writer) error {
	archive := zip.NewWriter(w)
	now := time.Now()
	annotations, err := archive.CreateHeader(&zip.FileHeader{Name: "annotations.jsonl", Method: zip.Deflate, Modified: now})
	if err != nil {
		return err
	}
	type member struct {
		name   string
		source *record.Source
	}
	var members []member
	write := lines(annotations)
	if err := e.eachDocument(ctx, func(d *model.Document) error {
		if source := e.store.Source(ctx, e.node.ID, d); source != nil {
			members = append(members, member{input.SourcePath(d.ID, source.Name), source})
		}
		return write(&d.Record)
	}); err != nil {
		return err
	}
	for _, m := range members {
		// Scans and PDFs are compressed already.
		to, err := archive.CreateHeader(&zip.FileHeader{Name: m.name, Method: zip.Store, Modified: now})
		if err != nil {
			return err
		}
		if err := copySource(to, m.source); err != nil {
			return err
		}
	}
	return archive.Close()
}

func copySource(to io.Writer, source *record.Source) error {
	from, err := source.Open()
	if err != nil {
		return err
	}
	defer from.Close()
	_, err = io.Copy(to, from)
	return err
}
