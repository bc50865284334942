package terminal

import (
	"context"
	"time"

	"github.com/schollz/progressbar/v3"
)

// Progress is how far some work has come. A Total of 0 or less is unknown.
type Progress struct {
	Stage       string
	Done, Total int
}

const refresh = 200 * time.Millisecond

// Watch shows a progress bar, asking poll for the state a few times a second, until stop is called. Where no terminal
// shows the screen, and for work that ends at once, poll is never called. Nothing else may write meanwhile.
func (s *Screen) Watch(ctx context.Context, poll func(context.Context) Progress) (stop func()) {
	if !s.animated() {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		var bar *progressbar.ProgressBar
		var shown Progress
		erase := func() {
			if bar != nil {
				s.write("\r\x1b[K")
			}
		}
		defer erase()
		for ticks := time.Tick(refresh); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			now := poll(ctx)
			if now.Stage == "" {
				continue
			}
			if now.Stage != shown.Stage || now.Total != shown.Total {
				erase()
				bar = s.newBar(now)
			}
			// The bar counts as finished at its total, and then draws no more.
			_ = bar.Set(max(0, min(now.Done, now.Total-1)))
			shown = now
		}
	}()
	return func() {
		cancel()
		<-stopped
	}
}

func (s *Screen) newBar(p Progress) *progressbar.ProgressBar {
	const (
		barWidth      = 20
		besideBar     = 14
		shortestLabel = 8
	)
	if p.Total <= 0 {
		p.Total = -1 // a spinner
	}
	label := Wrap(Line(p.Stage), max(shortestLabel, s.Width-barWidth-besideBar))[0]
	return progressbar.NewOptions(p.Total,
		progressbar.OptionSetWriter(s.Out),
		progressbar.OptionSetDescription(label),
		progressbar.OptionSetWidth(barWidth),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionSetElapsedTime(false),
		progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionUseANSICodes(true))
}
