package web

import (
	"github.com/fieldscore/fieldscore/internal/client"
)

type verdictsPage struct {
	runHeader
	Verdicts []client.JudgeVerdict
	Pager    *pager
}

func loadVerdicts(v *view) (verdictsPage, error) {
	header, err := loadRunHeader(v)
	if err != nil {
		return verdictsPage{}, err
	}
	var same *bool
	if chosen := v.Here.All("judged"); len(chosen) == 1 {
		same = client.Sameness[chosen[0]]
	}
	pager := v.pager("page", 25)
	run, err := client.RunOf(client.NodeOf(client.Verdicts(v.ctx, v, v.NodeName, header.Run.Number, same, pager.size, pager.offset)))
	if err != nil {
		return verdictsPage{}, err
	}
	pager.setTotal(run.Verdicts.TotalCount)
	return verdictsPage{header, run.Verdicts.Items, pager}, nil
}

func overrule(f form) (reply, error) {
	_, err := client.OverruleVerdict(f.ctx, f.api, f.node, f.Get("verdict"), client.Sameness[f.Get("as")])
	return say("This holds in later runs. Score this one again to apply it."), err
}
