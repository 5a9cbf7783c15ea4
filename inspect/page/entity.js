// describe returns the nodes that tell of the chosen entity. nameOf gives a node, so that no name can reorder its line.
function describe(entity, player, nameOf) {
  const members = ({Count, First}) => {
    if (!Count) return ["nobody"];
    const names = First.flatMap((id, i) => i ? [", ", nameOf(id)] : [nameOf(id)]);
    return Count > First.length ? [...names, ` and ${count(Count - First.length)} more`] : names;
  };
  const facts = [entity.Prefab && `${entity.Prefab} · `, entity.Piece ? `piece of ${entity.Above}` : `scope ${entity.Scope}`];
  if (entity.Above && !entity.Piece) facts.push(` · attached under ${entity.Above}`);
  if (entity.Owner) facts.push(" · owned by ", nameOf(entity.Owner));

  const verdict = element("div", `verdict ${entity.Received ? "yes" : "no"}`,
    element("strong", "", nameOf(player), entity.Received ? " receives it" : " does not receive it"),
    element("p", "", entity.Explanation));

  const components = (entity.Components ?? []).map(({Name, Value, Audience, Received, Receivers}) => element("div", "component",
    element("div", "", element("strong", "", Name), Audience
      ? element("span", Received ? "yes" : "no", `${Audience} · ${Received ? "sent" : "withheld"}`)
      : element("span", "quiet", "not replicated")),
    element("code", "", Value),
    Audience && Audience !== "Everyone" ? element("small", "", "Goes to ", ...members(Receivers)) : ""));

  return [
    element("p", "quiet", ...facts),
    player ? verdict : "",
    element("p", "quiet", "Received by ", ...members(entity.Receivers)),
    ...components,
  ];
}
