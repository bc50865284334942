package main

import (
	"context"
	"encoding/json"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/fieldscore/fieldscore/internal/client"
	"github.com/fieldscore/fieldscore/internal/connect"
)

func init() { register(groupScore, queryCommand) }

func queryCommand(cfg *connect.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "query GRAPHQL",
		Short: "Run a GraphQL query or mutation",
		Long: `Runs a GraphQL query or mutation and prints the response's JSON. "-" reads it
from standard input. The exit status is 1 if the response has errors.`,
		Example: `  fieldscore query '{ extractNodes { items { name health { score } } } }'
  fieldscore query --var n=2 'query($n: Int) {
    extractNode(name: "invoices") { run(number: $n) { metrics { f1 } } } }'
  fieldscore query --operation Fields - < queries.graphql`,
		Args: arguments(1, 1),
	}
	assignments := cmd.Flags().StringArray("var", nil, "set a variable, as `NAME=JSON`; text needs no quotes; repeatable")
	operation := cmd.Flags().String("operation", "", "the `NAME` of the operation to run, where there are several")
	cmd.RunE = action(cfg, func(s *session, args []string) (err error) {
		request := client.Request{Query: args[0], Operation: *operation, Variables: client.Vars{}}
		for _, text := range *assignments {
			name, value, err := assignment("var", text)
			if err != nil {
				return err
			}
			request.Variables[name] = value
		}
		if request.Query == client.Stdin {
			request.Query, err = readStdin(s.ctx)
			if err != nil {
				return err
			}
		}
		if err := s.connect(); err != nil {
			return err
		}
		response, err := s.api.Send(s.ctx, request)
		if err != nil {
			return err
		}
		if err := s.print.JSON(json.RawMessage(response.Body)); err != nil {
			return err
		}
		return response.Err()
	})
	return cmd
}

// readStdin reads all of standard input, unless ctx ends first.
func readStdin(ctx context.Context) (string, error) {
	text, err := io.ReadAll(client.Interruptible(ctx, func(w io.Writer) error {
		_, err := io.Copy(w, os.Stdin)
		return err
	}))
	return string(text), err
}
