package web

import (
	"github.com/fieldscore/fieldscore/internal/client"
)

type runMatchesPage struct {
	runHeader
	Values client.MatchedValues
	Pager  *pager
}

func loadRunMatches(v *view) (runMatchesPage, error) {
	header, err := loadRunHeader(v)
	if err != nil {
		return runMatchesPage{}, err
	}
	matches := client.Enums[client.Match](v.Here.All("match")...)
	if matches == nil {
		matches = client.ForgivenMatches
	}
	pager := v.pager("page", 25)
	run, err := client.RunOf(client.NodeOf(client.MatchesTab(v.ctx, v, v.NodeName, v.RunNumber, header.only, matches, pager.size, pager.offset)))
	if err != nil {
		return runMatchesPage{}, err
	}
	pager.setTotal(run.Narrow.Predictions.TotalCount)
	return runMatchesPage{header, run.Narrow, pager}, nil
}
