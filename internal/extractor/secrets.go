package extractor

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/fieldscore/fieldscore/internal/record"
)

const hidden = "[hidden]"

// Local servers take placeholder keys such as "x" or "EMPTY". Hiding those would garble messages and change scores.
const (
	shortestInMessage = 4
	shortestInAnswer  = 8
)

var credentialName = regexp.MustCompile(`(?i)key|token|secret|sig|code|pass|auth|credential`)

// secrets are the credentials of one endpoint in each spelling that it might echo, longest first.
type secrets []string

func newSecrets(key string, endpoint *url.URL) secrets {
	found := []string{key}
	if user := endpoint.User; user != nil {
		password, _ := user.Password()
		basic := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
		found = append(found, cmp.Or(password, user.Username()), user.String(), basic)
	}
	found = append(found, endpoint.RawQuery)
	for name, values := range endpoint.Query() {
		// Not every value: an api-version looks like a date that a document may hold.
		if credentialName.MatchString(name) {
			found = append(found, values...)
		}
	}
	var all secrets
	for _, secret := range found {
		all = append(all, secret, url.QueryEscape(secret), strings.ReplaceAll(secret, "/", `\/`))
	}
	slices.SortFunc(all, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(all)
}

func (s secrets) hide(text string, shortest int) string {
	for _, secret := range s {
		if len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, hidden)
		}
	}
	return text
}

// quote makes an endpoint's words fit for a message: one short line without credentials.
func (s secrets) quote(text string) string {
	const longest = 400
	text = strings.Join(strings.Fields(s.hide(text, shortestInMessage)), " ")
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// scrub hides the credentials that JSON escapes kept out of sight until the answer was parsed.
func (s secrets) scrub(tree record.Tree) record.Tree {
	if !slices.ContainsFunc(s, func(secret string) bool {
		return len(secret) >= shortestInAnswer && bytes.Contains(tree, []byte(secret))
	}) {
		return tree
	}
	// Where hiding breaks the JSON, the secret stood outside a string, and nothing is kept.
	clean, _ := record.FromJSON([]byte(s.hide(string(tree.JSON()), shortestInAnswer)))
	return clean
}
