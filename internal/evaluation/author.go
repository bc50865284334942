package evaluation

import "context"

type authorKey struct{}

// WithAuthor says how to learn who makes a change. It is asked only then, since a WebSocket may bring its token late.
func WithAuthor(ctx context.Context, author func(context.Context) string) context.Context {
	return context.WithValue(ctx, authorKey{}, author)
}

func authorOf(ctx context.Context) string {
	if author, known := ctx.Value(authorKey{}).(func(context.Context) string); known {
		return author(ctx)
	}
	return ""
}
