package graph_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/fieldscore/fieldscore/graph"
	"github.com/fieldscore/fieldscore/internal/metric"
	"github.com/fieldscore/fieldscore/internal/store/query"
	"github.com/fieldscore/fieldscore/internal/value"
)

var schema = graph.NewSchema(nil).Schema()

func TestEverythingIsDescribed(t *testing.T) {
	for name, definition := range schema.Types {
		if definition.BuiltIn {
			continue
		}
		check := func(path, description string) {
			if description == "" && !strings.Contains(path, "__") {
				t.Errorf("%s has no description", path)
			}
		}
		check(name, definition.Description)
		for _, field := range definition.Fields {
			check(name+"."+field.Name, field.Description)
			for _, argument := range field.Arguments {
				check(name+"."+field.Name+"("+argument.Name+")", argument.Description)
			}
		}
		for _, member := range definition.EnumValues {
			check(name+"."+member.Name, member.Description)
		}
	}
}

func TestTheSchemaAgreesWithTheCatalogue(t *testing.T) {
	for _, m := range metric.All {
		if field := schema.Types["Metrics"].Fields.ForName(m.Name); field == nil || field.Description != m.Description {
			t.Errorf("Metrics.%s is missing, or described differently", m.Name)
		}
		if schema.Types["Metric"].EnumValues.ForName(m.Enum) == nil || metric.Terms.Find(m.Enum).Metric != m {
			t.Errorf("Metric.%s does not name its metric", m.Enum)
		}
		if schema.Types["MetricFilter"].Fields.ForName(m.Name) == nil {
			t.Errorf("MetricFilter lacks %s", m.Name)
		}
	}
	for _, term := range query.RunTerms {
		if schema.Types["RunFilter"].Fields.ForName(term.Name) == nil {
			t.Errorf("RunFilter lacks %s", term.Name)
		}
	}
	for _, key := range schema.Types["RunSortKey"].EnumValues {
		if _, err := query.RunLanguage(nil, query.RunSortTerms).Term(key.Name); err != nil {
			t.Errorf("runs cannot be sorted by %s", key.Name)
		}
	}
	for _, name := range value.MatchNames[1:] {
		if schema.Types["Match"].EnumValues.ForName(name) == nil {
			t.Errorf("Match lacks %s", name)
		}
	}
	for option := range reflect.TypeFor[value.Options]().Fields() {
		name, _, _ := strings.Cut(option.Tag.Get("json"), ",")
		if schema.Types["MatchOptions"].Fields.ForName(name) == nil || schema.Types["MatchOptionsInput"].Fields.ForName(name) == nil {
			t.Errorf("the schema lacks the option %s", name)
		}
	}
	for _, name := range value.ReasonNames[1:] {
		if schema.Types["MismatchReason"].EnumValues.ForName(name) == nil {
			t.Errorf("MismatchReason lacks %s", name)
		}
	}
}
