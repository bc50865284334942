package web

import (
	"github.com/fieldscore/fieldscore/internal/client"
)

type versionsPage struct {
	*view
	Node         *client.VersionsPageExtractNode
	Pager        *pager
	Changes      []client.Difference
	ChangesPager *pager
	// From and To are the versions whose difference is shown. To is empty for a definition that no version has.
	From, To    client.ListedVersion
	Unevaluated unevaluatedChanges
}

// unevaluatedChanges is a page of what has changed since the latest full run.
type unevaluatedChanges struct {
	Since   int // the number of that run
	Changes []client.Difference
	Pager   *pager
}

func newUnevaluatedChanges(v *view, node client.Unevaluated) unevaluatedChanges {
	if node.Health == nil { // every field would be listed
		return unevaluatedChanges{}
	}
	pager := v.pager("unevaluatedPage", 5)
	return unevaluatedChanges{node.Health.Run.Number, cut(pager, node.UnevaluatedChanges), pager}
}

func loadVersions(v *view) (versionsPage, error) {
	pager := v.pager("page", 25)
	from := v.number("from")
	to := v.number("to")
	node, err := client.NodeOf(client.VersionsPage(v.ctx, v, v.NodeName, from != nil, from, to, pager.size, pager.offset))
	if err != nil {
		return versionsPage{}, err
	}
	pager.setTotal(node.Versions.TotalCount)
	changes := v.pager("changesPage", 50)
	p := versionsPage{
		view: v, Node: node, Pager: pager, Changes: cut(changes, node.VersionDifference), ChangesPager: changes,
		From: client.Value(node.From), To: client.Value(node.To), Unevaluated: newUnevaluatedChanges(v, node.Unevaluated),
	}
	if to == nil && !p.To.MatchesCurrent { // the API gave the newest version
		p.To = client.ListedVersion{}
		for _, version := range node.Versions.Items {
			if version.MatchesCurrent {
				p.To = version.ListedVersion
			}
		}
	}
	return p, nil
}

// starVersion carries out the star itself, and the form that also gives a name and a note.
func starVersion(f form) (reply, error) {
	if f.query.Has("name") {
		_, err := client.NameVersion(f.ctx, f.api, f.node, f.number("version"), new(f.Get("name")), new(f.Get("note")))
		return reply{}, err
	}
	_, err := client.StarVersion(f.ctx, f.api, f.node, f.number("version"), f.Has("starred", "true"))
	return reply{}, err
}

func publishVersion(f form) (reply, error) {
	_, err := client.PublishVersion(f.ctx, f.api, f.node, f.number("version"), client.Enum[client.VersionTag](f.Get("as")))
	return say("Version %s is published as %s.", f.Get("version"), f.Get("as")), err
}

func unpublish(f form) (reply, error) {
	_, err := client.Unpublish(f.ctx, f.api, f.node, client.Enum[client.VersionTag](f.Get("as")))
	return say("No version is published as %s now.", f.Get("as")), err
}

func revert(f form) (reply, error) {
	_, err := client.RevertToVersion(f.ctx, f.api, f.node, f.number("version"), new(f.Get("basedOn")))
	return say("The definition is that of version %s again.", f.Get("version")), err
}
