package store

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/fieldscore/fieldscore/internal/fault"
)

// storedNode is a node of a backup's manifest as rows of the catalog, whose JSON may be of an earlier format.
type storedNode []entry

func (n *storedNode) UnmarshalJSON(data []byte) error {
	var state map[string]json.RawMessage
	var parts struct {
		ID             uint32
		Versions, Runs []json.RawMessage
	}
	if err := errors.Join(json.Unmarshal(data, &state), json.Unmarshal(data, &parts)); err != nil {
		return err
	}
	delete(state, "Versions")
	delete(state, "Runs")
	var rows entries
	rows.add(parts.ID, nodeKind, 0, state)
	for i, version := range parts.Versions {
		rows.add(parts.ID, versionKind, i+1, version)
	}
	for _, run := range parts.Runs {
		var numbered struct{ Number int }
		if err := json.Unmarshal(run, &numbered); err != nil {
			return err
		}
		rows.add(parts.ID, runKind, numbered.Number, run)
	}
	*n = rows.list
	return rows.err
}

// matchColumns returns the names of a table's columns in a backup, each of which the store must have with the same
// type. Columns that the store has gained since take their defaults.
func matchColumns(table, ofBackup, ofStore string) (string, error) {
	types := map[string]string{}
	for _, column := range splitColumns(ofStore) {
		types[column.name] = column.kind
	}
	var names []string
	for _, column := range splitColumns(ofBackup) {
		// An enum may have gained members at its end.
		own := types[column.name]
		if own == "" || own != column.kind && !strings.HasPrefix(own, strings.TrimSuffix(column.kind, ")")+", '") {
			return "", fault.New(fault.BadInput, "the backup's table %.100q has a column %.100q of the type %.200q, and the store's has not; nothing was restored",
				table, column.name, column.kind)
		}
		names = append(names, column.name)
	}
	return strings.Join(names, ", "), nil
}

type column struct{ name, kind string }

// splitColumns reads "name Type, name Type", in which a type may have commas within brackets.
func splitColumns(list string) (columns []column) {
	var pending string
	for piece := range strings.SplitAfterSeq(list, ", ") {
		pending += piece
		if strings.Count(pending, "(") == strings.Count(pending, ")") {
			name, kind, _ := strings.Cut(strings.TrimSuffix(pending, ", "), " ")
			columns = append(columns, column{name, kind})
			pending = ""
		}
	}
	return columns
}
