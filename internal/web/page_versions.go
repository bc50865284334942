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
}

func loadVersions(v *view) (versionsPage, error) {
	pager := v.pager("page", 25)
	from := v.number("from")
	node, err := client.NodeOf(client.VersionsPage(v.ctx, v, v.NodeName, from != nil, from, v.number("to"), pager.size, pager.offset))
	if err != nil {
		return versionsPage{}, err
	}
	pager.setTotal(node.Versions.TotalCount)
	changes := v.pager("changesPage", 50)
	return versionsPage{v, node, pager, cut(changes, node.VersionDifference), changes}, nil
}

func starVersion(f form) (reply, error) {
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
