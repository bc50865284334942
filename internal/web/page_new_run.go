package web

import (
	"github.com/fieldscore/fieldscore/internal/client"
)

type newRunPage struct {
	*view
	Node       *client.NewRunPageExtractNode
	Extractors []client.Extractor
	Readings   []rememberedReading
}

func loadNewRun(v *view) (newRunPage, error) {
	data, err := client.NewRunPage(v.ctx, v, v.NodeName)
	node, err := client.NodeOf(data, err)
	if err != nil {
		return newRunPage{}, err
	}
	readings, err := loadReadings(v)
	return newRunPage{v, node, data.Extractors, readings}, err
}

func startRun(f form) (reply, error) {
	data, err := client.StartRun(f.ctx, f.api, f.node, f.records("predictions"), false, f.text("extractor"), f.runOptions())
	return openRun(f.node, data.StartRun.Number), err
}
