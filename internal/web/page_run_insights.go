package web

import (
	"github.com/fieldscore/fieldscore/internal/client"
)

type runInsightsPage struct {
	runHeader
	Insights           client.Insights
	Pager, SlicesPager *pager
}

func loadRunInsights(v *view) (runInsightsPage, error) {
	header, err := loadRunHeader(v)
	if err != nil {
		return runInsightsPage{}, err
	}
	diagnoses := v.pager("page", 10)
	slices := v.pager("slicesPage", 10)
	run, err := client.RunOf(client.NodeOf(client.InsightsTab(v.ctx, v, v.NodeName, v.RunNumber, header.only,
		diagnoses.size, diagnoses.offset, slices.size, slices.offset)))
	if err != nil {
		return runInsightsPage{}, err
	}
	diagnoses.setTotal(run.Narrow.DiagnosisCount)
	slices.setTotal(run.Narrow.Slices.TotalCount)
	return runInsightsPage{header, run.Narrow, diagnoses, slices}, nil
}
