package store

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/fieldscore/fieldscore/internal/model"
	"github.com/fieldscore/fieldscore/internal/store/db"
	"github.com/fieldscore/fieldscore/internal/taxonomy"
	"github.com/fieldscore/fieldscore/internal/value"
)

func gateFailedToGate(kind string, body map[string]json.RawMessage) error {
	if kind == runKind && string(body["gateFailed"]) == "true" {
		body["gate"] = json.RawMessage(`"` + model.GateFailed + `"`)
		delete(body, "gateFailed")
	}
	return nil
}

const (
	matchUnknown = "outcome = 'CORRECT' AND match = 0"
	pairHash     = "cityHash64(run, field, annotated, predicted)"
)

// fillMatches works out from their texts how the correct values of format 1 matched. Nearly all values of a field match
// in one way, so only the others are named one by one.
func fillMatches(ctx context.Context, s *Store, nodes Catalog) error {
	usual := map[value.Match][]uint64{}  // runs and fields
	others := map[value.Match][]uint64{} // hashes of pairs
	for _, node := range nodes {
		for _, run := range node.Runs {
			byField, err := s.storedMatches(ctx, run, node.Index(run))
			if err != nil {
				return err
			}
			for field, pairs := range byField {
				most := slices.MaxFunc(slices.Collect(maps.Keys(pairs)), func(a, b value.Match) int { return len(pairs[a]) - len(pairs[b]) })
				usual[most] = append(usual[most], uint64(run.ID)<<16|uint64(field))
				delete(pairs, most)
				for match, hashes := range pairs {
					others[match] = append(others[match], hashes...)
				}
			}
		}
	}
	if err := s.setMatches(ctx, pairHash, others); err != nil {
		return err
	}
	return s.setMatches(ctx, "run * 65536 + field", usual)
}

// storedMatches returns the hashes of a run's pairs whose match is unknown, by their field and their match.
func (s *Store) storedMatches(ctx context.Context, run *model.Run, ix *taxonomy.Index) (map[taxonomy.ID]map[value.Match][]uint64, error) {
	var (
		result               = map[taxonomy.ID]map[value.Match][]uint64{}
		matchers             = map[taxonomy.ID]*value.Matcher{}
		scratch              value.Scratch
		field                taxonomy.ID
		annotated, predicted string
		hash                 uint64
	)
	return result, s.db.Each(ctx, db.Statement{Name: "values without a match", Bulk: true, SQL: fmt.Sprintf(
		"SELECT field, annotated, predicted, %s FROM outcomes WHERE run = %d AND %s AND %s", pairHash, run.ID, db.InBatches(run.Batches), matchUnknown,
	)}, []any{&field, &annotated, &predicted, &hash}, func() error {
		if matchers[field] == nil {
			matchers[field] = value.NewMatcher(ix.Rule(ix.Field(field)))
			result[field] = map[value.Match][]uint64{}
		}
		match := matchers[field].HowStored(&scratch, []byte(annotated), []byte(predicted))
		result[field][match] = append(result[field][match], hash)
		return nil
	})
}

// setMatches gives each match to the rows that still lack one and whose key is among its own.
func (s *Store) setMatches(ctx context.Context, key string, keys map[value.Match][]uint64) error {
	const keysPerUpdate = 1 << 18
	for match, all := range keys {
		slices.Sort(all)
		for some := range slices.Chunk(slices.Compact(all), keysPerUpdate) {
			sql := fmt.Sprintf("ALTER TABLE %s UPDATE match = %d WHERE %s AND %s IN %s", s.db.LocalTable("outcomes"), match, matchUnknown, key, db.Numbers(some))
			if err := s.db.ExecOnShards(ctx, s.migrationStatement("fill in matches", sql)); err != nil {
				return err
			}
		}
	}
	return nil
}
