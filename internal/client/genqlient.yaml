schema: ../../schema.graphqls
operations: operations/*.graphql
generated: generated.go
optional: pointer
bindings:
  Long: {type: int}
  Time: {type: time.Time}
  # JSON stays text, so that numbers keep their spelling.
  JSON: {type: encoding/json.RawMessage}
  # People give options by name, and the server checks their values.
  MatchOptionsInput: {type: "map[string]interface{}"}
