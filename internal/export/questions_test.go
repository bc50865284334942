package export_test

import (
	"net/url"
	"strings"
	"testing"
)

func TestExportsTakeACondition(t *testing.T) {
	s := startShop(t)
	s.Query(t, `mutation { commitDataset(node: "shop", annotations: {records: [{id: "b", metadata: {pages: 7, box: "=A1"}}]}) { updated } }`, nil, nil)
	only := func(format, condition string) []byte {
		return []byte(export(t, s, "shop", format+"&only="+url.QueryEscape(condition)))
	}
	const long, wrongTotals = "metadata.pages > 5", `field = "total" and outcome != correct`
	same(t, []string{"b|2"}, pick(readCSV(t, only("documents", long)), "documentId", "totalErrors"))
	same(t, []string{"b|1", "c|1"}, pick(readCSV(t, only("documents", wrongTotals)), "documentId", "totalErrors"))
	same(t, []string{"b|INCORRECT", "c|MISSED"}, pick(readCSV(t, only("results", wrongTotals)), "documentId", "outcome"))
	same(t, 2, len(readParquet(t, only("parquet", wrongTotals))))
	same(t, 2, strings.Count(string(only("predictions", wrongTotals)), "\n"))

	dataset := string(only("dataset", long))
	evaluate(t, s, "copy", shopTaxonomy, dataset, string(only("predictions", long)))
	same(t, dataset, export(t, s, "copy", "dataset"))
	same(t, []string{"'=A1|7|1"}, pick(readCSV(t, []byte(export(t, s, "copy", "breakdown&by=metadata.box&by=metadata.pages"))), "metadata.box", "metadata.pages", "documentCount"))
}

func TestABreakdownExportsTheRowsOfItsPages(t *testing.T) {
	s := startShop(t)
	evaluate(t, s, "shop", shopTaxonomy, shopTruth, shopTruth)
	var data struct {
		ExtractNode struct{ Breakdown struct{ ExportURL string } }
	}
	s.Query(t, `{ extractNode(name: "shop") { breakdown(runs: 1, by: ["field", "bins(latency, 10)"], onlyWhere: {name: "group", eq: ""}, baseline: 2,
		where: {totalErrors: {gt: 0}}, filter: "F1 delta < 0", orderBy: {metric: TOTAL_ERRORS, direction: DESC}, first: 1) { exportUrl } } }`, nil, &data)
	same(t, []string{"total||2|-100", "note|10 or more|1|-100", "note||1|-100"},
		pick(readCSV(t, s.Get(t, data.ExtractNode.Breakdown.ExportURL)), "field", "bins(latency, 10)", "totalErrors", "f1Delta"))
}

func TestABreakdownIsSortedByAnyMeasureAndExportsIt(t *testing.T) {
	s := startShop(t)
	s.Query(t, `mutation { commitDataset(node: "shop", annotations: {records: [
		{id: "=1+1", tags: ["x"], metadata: {pages: 1}}, {id: "b", tags: ["x", "y"], metadata: {pages: 7}}, {id: "c", tags: ["x", "z"], metadata: {pages: 4}}
	]}) { updated } }`, nil, nil)
	rows := func(parameters string) []string {
		file := export(t, s, "shop", "breakdown&by=tag&measure=metadata.pages&"+strings.ReplaceAll(parameters, " ", "+"))
		return pick(readCSV(t, []byte(file)), "tag", "metadata.pages count", "metadata.pages sum", "metadata.pages p50")
	}
	same(t, []string{"y|1|7|7", "x|3|12|4", "z|1|4|4"}, rows("sort=metadata.pages p50&direction=desc"))
	same(t, []string{"x|3|12|4", "y|1|7|7"}, rows("sort=total metadata.pages&direction=desc&filter=metadata.pages max > 5"))
}
