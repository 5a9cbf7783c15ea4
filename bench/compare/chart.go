package main

import (
	"bytes"
	"fmt"
	"math"
)

const chartPath = "docs/benchmarks.svg"

const (
	panelWidth, barsLeft, longestBar = 400, 70, 260
	barHeight, groupHeight, chartTop = 14, 78, 64
	// cutBeyond keeps the shorter bars readable beside one that is a thousand times as long.
	cutBeyond = 3
)

var contenders = [...]struct{ name, title, colour string }{
	{ours, "Sightline", "#0b7a75"}, {tuned, "hand-tuned Go", "#8d99a6"}, {replicon, "bevy_replicon", "#b5654a"}, {colyseus, "Colyseus", "#d9a441"},
}

// chart draws time and bytes side by side, each workload at its own scale. A bar that is cut short ends in a point.
func chart(all []comparison) []byte {
	var svg bytes.Buffer
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12">`+"\n",
		2*panelWidth, chartTop+groupHeight*len(all))
	svg.WriteString(`<rect width="100%" height="100%" fill="white"/>` + "\n")
	for i, contender := range contenders {
		fmt.Fprintf(&svg, `<rect x="%d" y="10" width="12" height="12" fill="%s"/><text x="%d" y="20">%s</text>`+"\n",
			barsLeft+140*i, contender.colour, barsLeft+140*i+18, contender.title)
	}
	panel(&svg, 0, "Milliseconds per tick, one thread (shorter is better)", all, func(f figures) float64 { return f.Millis })
	panel(&svg, panelWidth, "Bytes per player per tick (shorter is better)", all, func(f figures) float64 { return f.Bytes })
	svg.WriteString("</svg>\n")
	return svg.Bytes()
}

func panel(svg *bytes.Buffer, left int, title string, all []comparison, value func(figures) float64) {
	fmt.Fprintf(svg, `<text x="%d" y="%d" font-weight="bold">%s</text>`+"\n", left+barsLeft, chartTop-14, title)
	for i, c := range all {
		top, longest := chartTop+groupHeight*i, 0.0
		for _, contender := range contenders {
			longest = max(longest, value(c.median[contender.name]))
		}
		longest = min(longest, cutBeyond*max(value(c.median[ours]), value(c.median[tuned])))
		fmt.Fprintf(svg, `<text x="%d" y="%d" text-anchor="end">%s</text>`+"\n", left+barsLeft-8, top+2*barHeight+7, c.name)
		for j, contender := range contenders {
			bar(svg, left+barsLeft, top+j*(barHeight+2), value(c.median[contender.name]), longest, contender.colour)
		}
	}
}

func bar(svg *bytes.Buffer, x, y int, value, longest float64, colour string) {
	width, point, label := int(math.Ceil(longestBar*min(1, value/longest))), 0, number(value)
	if value > longest {
		point = barHeight / 2
	} else if value == 0 {
		label = "not run"
	}
	fmt.Fprintf(svg, `<path d="M%d %dh%dl%d %dl%d %dH%dz" fill="%s"/><text x="%d" y="%d">%s</text>`+"\n",
		x, y, width, point, barHeight/2, -point, barHeight/2, x, colour, x+width+point+5, y+barHeight-3, label)
}
