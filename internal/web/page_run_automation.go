package web

import (
	"github.com/fieldscore/fieldscore/internal/client"
)

type runAutomationPage struct {
	runHeader
	Result client.AutomationDetails
}

func loadRunAutomation(v *view) (runAutomationPage, error) {
	header, err := loadRunHeader(v)
	if err != nil {
		return runAutomationPage{}, err
	}
	run, err := client.RunOf(client.NodeOf(client.AutomationPage(v.ctx, v, v.NodeName, v.RunNumber, header.only, v.decimal("precision"), v.Here.All("fields"))))
	if err != nil {
		return runAutomationPage{}, err
	}
	return runAutomationPage{header, run.Narrow}, nil
}
