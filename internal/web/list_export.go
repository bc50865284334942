package web

import (
	"net/http"

	"github.com/fieldscore/fieldscore/internal/fault"
	"github.com/fieldscore/fieldscore/internal/format"
)

// mostExported is the longest list that is exported by the names of its items, which take half of what a condition may hold.
const mostExported = 500

// ListExport returns the address of its list as CSV. It is nil if the run's own export has the same, or the list is too long.
func (t metricTable) ListExport() *link {
	picked := t.Here.Get("search") != "" || t.Here.Get("filter") != "" || len(t.Here.All("quick"))+len(t.Here.All("status")) > 0
	if !picked || t.Pager.Total == 0 || t.Pager.Total > mostExported {
		return nil
	}
	return new(t.Here.With().at(t.Here.Path + "/csv"))
}

// serveListExport leads to the export of just the items of a list, since exports know no search and no baseline.
func serveListExport(exec Executor, find func(*view) (link, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := newView(exec, r, link{r.URL.Path, r.URL.Query()}.With())
		v.pageSize = mostExported
		to, err := find(v)
		if err != nil {
			showError(w, r, v, err)
			return
		}
		http.Redirect(w, r, to.String(), http.StatusSeeOther)
	}
}

// export returns the run's export in a format, if the page has all of the list.
func (t metricTable) export(as string) (link, error) {
	if t.Pager.Total == 0 || t.Pager.Total > mostExported {
		return link{}, fault.New(fault.Conflict, "the list has %s items now, and can be exported with 1 to %s", format.Count(t.Pager.Total), format.Count(mostExported))
	}
	to := t.Here.Node("/exports", "run", t.RunNumber, "format", as)
	if t.only != nil {
		to = to.Set("only", *t.only)
	}
	return to, nil
}

func exportListedFields(v *view) (link, error) {
	p, err := loadRunFields(v)
	if err != nil {
		return link{}, err
	}
	var paths []string
	for _, group := range p.Groups {
		for _, field := range group.Fields {
			paths = append(paths, field.Path)
		}
	}
	to, err := p.export("csv")
	return to.Set("filter", oneOf("field", paths...)), err
}

func exportListedDocuments(v *view) (link, error) {
	p, err := loadRunDocuments(v)
	if err != nil {
		return link{}, err
	}
	var ids []string
	for _, d := range p.Documents {
		ids = append(ids, d.DocumentId)
	}
	to, err := p.export("documents")
	return to.Narrow(oneOf("document", ids...)), err
}
