const MAX_LEGEND = 60;

// A Legend names and colours the kinds of entity. Once given, a label and a colour stay.
class Legend {
  labels = new Map();
  colours = new Map();
  hidden = new Set();

  // labelsOf calls each kind by its prefab, or else by the one of the game's components that the fewest kinds have.
  // Among equals it takes the commonest, so that a passing state does not name a kind.
  labelsOf(kinds, counts) {
    const sets = new Map(), entities = new Map();
    kinds.forEach((kind, i) => {
      for (const name of kind.Own ?? []) {
        sets.set(name, (sets.get(name) ?? new Set()).add(String(kind.Own)));
        entities.set(name, (entities.get(name) ?? 0) + counts[i]);
      }
    });
    // A kind with one component more than a commoner kind is that kind in another state, if that has an uncommon component.
    const fewest = own => Math.min(...own.map(name => entities.get(name))), uncommon = sum(counts) / 4;
    const plainest = own => kinds.find(({Own: other}, i) => other && other.length === own?.length - 1 &&
      other.every(name => own.includes(name)) && counts[i] > fewest(own) && fewest(other) < uncommon)?.Own ?? own;
    return kinds.map(({Prefab, Own: all}) => {
      const Own = plainest(all);
      const rarest = Own?.toSorted((a, b) => sets.get(a).size - sets.get(b).size || entities.get(b) - entities.get(a))[0];
      if (!this.labels.has(String(Own))) this.labels.set(String(Own), rarest ?? "entity");
      return Prefab || this.labels.get(String(Own));
    });
  }

  colourOf(label) {
    if (!this.colours.has(label)) this.colours.set(label, COLOURS[this.colours.size % COLOURS.length]);
    return this.colours.get(label);
  }

  // apply lists the legend, and returns how to draw each mark.
  apply(frame, marks, colourBy, component) {
    const {words} = marks, counts = frame.Kinds.map(() => 0), totals = new Map();
    marks.each(at => counts[words[at + KIND]]++);
    const labels = this.labelsOf(frame.Kinds, counts), kindColours = labels.map(label => this.colourOf(label));
    const has = frame.Kinds.map(kind => !component || kind.Components?.includes(component));
    labels.forEach((label, i) => has[i] && totals.set(label, (totals.get(label) ?? 0) + counts[i]));
    const ofOwner = owner => owner ? COLOURS[(owner - 1) % COLOURS.length] : NOBODY, ofNode = node => COLOURS[node % COLOURS.length];
    const [colourAt, keys] = {
      kind: [at => kindColours[words[at + KIND]], []],
      owner: [at => ofOwner(words[at + OWNER]), [[NOBODY, "no owner"], ...frame.Players.map(p => [ofOwner(p.ID), labelOfPlayer(p)])]],
      worker: [at => ofNode(words[at + NODE]), frame.Nodes.flatMap((node, i) => node.Gateway ? [] : [[ofNode(i), node.Name]])],
    }[colourBy];
    show(document.querySelector("#legend .chips"),
      ...[...totals.keys()].sort().slice(0, MAX_LEGEND).map(label => action("kind", label, this.hidden.has(label) ? "off" : "",
        colourBy === "kind" ? swatch(this.colourOf(label)) : "", text(label), " ", element("span", "quiet", count(totals.get(label))))),
      ...keys.slice(0, MAX_LEGEND).map(([colour, name]) => element("span", "", swatch(colour), text(name))));
    return {labels, colourAt, labelAt: at => labels[words[at + KIND]], listed: labels.map((label, i) => has[i] && !this.hidden.has(label))};
  }
}
