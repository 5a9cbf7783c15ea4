// describe returns the nodes that tell of the chosen entity. nameOf gives a node, so that no name can reorder its line.
function describe({frame, marks, chosen, labelAt}, nameOf) {
  const entity = frame.Entity, {player, entity: name, replay} = frame.query, above = entity.Above !== "0" && marks.idOf(entity.Above);
  const members = ({Count, First}) => {
    if (!Count) return ["nobody"];
    const names = First.flatMap((id, i) => i ? [", ", nameOf(id)] : [nameOf(id)]);
    return Count > First.length ? [...names, ` and ${count(Count - First.length)} more`] : names;
  };
  const facts = [`tick ${count(frame.Tick)}`], node = frame.Nodes[marks.words[chosen + NODE]];
  if (!frame.Clustered) facts.push(` · generation ${marks.words[chosen + NAME_LOW]}`);
  else facts.push(marks.words[chosen + FLAGS] & LEAVING ? " · between two workers" : ` · simulated by ${node.Name}`);
  if (entity.Scope && !entity.Piece) facts.push(` · scope ${entity.Scope}`);
  if (above) facts.push(entity.Piece ? " · piece of " : " · attached under ", action("entity", entity.Above, "", above));
  if (!replay) facts.push(` · ${asBytes(entity.Bytes)} a tick`);
  if (entity.Owner) facts.push(" · owned by ", nameOf(entity.Owner));

  const verdict = element("div", `verdict ${entity.Received ? "yes" : "no"}`,
    element("strong", "", nameOf(player), entity.Received ? " receives it" : " does not receive it"),
    element("p", "", entity.Reason?.Words));

  const components = (entity.Components ?? []).map(({Name, Value, Audience, Received, Receivers}) => element("div", "component",
    element("div", "", element("strong", "", Name), Audience
      ? element("span", Received ? "yes" : "no", `${Audience} · ${Received ? "sent" : "withheld"}`)
      : element("span", "quiet", "not replicated")),
    element("code", "", Value),
    Audience && Audience !== "Everyone" && !replay ? element("small", "", "Goes to ", ...members(Receivers)) : ""));

  return [
    element("h3", "", text(labelAt(chosen)), ` ${marks.idOf(name)}`),
    element("p", "quiet", ...facts),
    entity.Reason ? verdict : "",
    replay ? "" : element("p", "quiet", "Received by ", ...members(entity.Receivers)),
    ...components,
  ];
}

// describeAbsence says that the chosen entity is gone, and never takes the one that now has its id for it.
function describeAbsence({frame, marks, labelAt}) {
  const id = marks.idOf(frame.query.entity), heir = frame.Clustered ? -1 : marks.findId(id);
  const doubt = frame.Nodes.some(node => node.Failure) ? ", unless a node that did not answer has it" : "";
  return [
    element("p", "no", `The chosen entity ${id} does not exist at tick ${count(frame.Tick)}${doubt}.`),
    heir < 0 ? "" : element("p", "quiet", "Another entity has its id: ", action("entity", marks.nameAt(heir), "", text(labelAt(heir)), ` ${id}`)),
  ];
}

const MAX_FOUND = 30;

// search lists the entities whose kind, component or owner has some words in its name.
function search({frame, marks, labels, labelAt, colourAt}, typed) {
  const has = name => name.toLowerCase().includes(typed.toLowerCase()), found = [];
  const kinds = frame.Kinds.map((kind, i) => has(labels[i]) || kind.Components?.some(has));
  const owners = new Set(frame.Players.filter(player => has(player.Name)).map(player => player.ID));
  marks.each(at => { if (kinds[marks.words[at + KIND]] || owners.has(marks.words[at + OWNER])) found.push(at); });
  return [element("span", "quiet", `${count(found.length)} found`), ...found.slice(0, MAX_FOUND).map(at =>
    action("entity", marks.nameAt(at), "", swatch(colourAt(at)), text(labelAt(at)), ` ${marks.idOf(marks.nameAt(at))}`))];
}
