package main

import (
	"bytes"
	"fmt"
	"math"
)

const chartPath = "docs/benchmarks.svg"

const (
	panelWidth, barsLeft, longestBar = 400, 70, 260
	barHeight, groupHeight, chartTop = 14, 60, 64
)

var contenders = [...]struct{ name, colour string }{{"Sightline", "#0b7a75"}, {"hand-written grid", "#8d99a6"}, {"Colyseus", "#d9a441"}}

// chart draws time and bytes side by side. Each workload's bars are in proportion to its own longest.
func chart(all []comparison) []byte {
	var svg bytes.Buffer
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12">`+"\n",
		2*panelWidth, chartTop+groupHeight*len(all))
	svg.WriteString(`<rect width="100%" height="100%" fill="white"/>` + "\n")
	for i, contender := range contenders {
		fmt.Fprintf(&svg, `<rect x="%d" y="10" width="12" height="12" fill="%s"/><text x="%d" y="20">%s</text>`+"\n",
			barsLeft+140*i, contender.colour, barsLeft+140*i+18, contender.name)
	}
	panel(&svg, 0, "Milliseconds per tick, one thread (shorter is better)", all, func(f figures) float64 { return f.Millis })
	panel(&svg, panelWidth, "Bytes per player per tick (shorter is better)", all, func(f figures) float64 { return f.Bytes })
	svg.WriteString("</svg>\n")
	return svg.Bytes()
}

func panel(svg *bytes.Buffer, left int, title string, all []comparison, value func(figures) float64) {
	fmt.Fprintf(svg, `<text x="%d" y="%d" font-weight="bold">%s</text>`+"\n", left+barsLeft, chartTop-14, title)
	for i, c := range all {
		top, values := chartTop+groupHeight*i, [...]float64{value(c.ours), value(c.grid), value(c.colyseus)}
		fmt.Fprintf(svg, `<text x="%d" y="%d" text-anchor="end">%s</text>`+"\n", left+barsLeft-8, top+2*barHeight-1, c.name)
		for j, v := range values {
			width, y, label := int(math.Ceil(longestBar*v/max(values[0], values[1], values[2]))), top+j*(barHeight+2), number(v)
			if v == 0 {
				label = "not run"
			}
			fmt.Fprintf(svg, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/><text x="%d" y="%d">%s</text>`+"\n",
				left+barsLeft, y, width, barHeight, contenders[j].colour, left+barsLeft+width+5, y+barHeight-3, label)
		}
	}
}
