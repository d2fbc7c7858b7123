plush: 1
template:
  name: quality
  version: 1
  doc: Measures a character's animation, cloth and fur on every frame, and warns or holds the result back.

inputs:
  skin: {type: mesh, doc: The animated body.}
  solved: {type: mesh, optional: true, doc: The simulated garments.}
  render: {type: geometry, optional: true, doc: The garments as they are seen.}
  fur: {type: curves, optional: true, doc: The final fur.}
  sim: {type: mesh, optional: true, doc: The garments as they were modelled.}
  groom: {type: curves, optional: true, doc: The fur as it was modelled.}

params:
  block: {type: string, default: "", doc: "A pattern of the measures that fail the shot, such as `escape flips`."}
  warn: {type: string, default: "**", doc: A pattern of the measures that warn.}

nodes:
  animation: {type: measure_input, skin: input.skin, garments: input.sim, groom: input.groom, open: true}
  dressed: {type: dressed, in: input.render, solved: input.solved}
  garments: {type: measure_garments, in: input.solved, render: dressed, skin: input.skin, open: true}
  hairs: {type: measure_fur, in: input.fur, skin: input.skin, cloth: input.solved, render: input.render, open: true}
  found: {type: merge, in: [animation, garments]}
  findings:
    type: slot
    doc: Merge findings of your own in here.
    in: found
    skin: input.skin
    solved: input.solved
    fur: input.fur
  all: {type: merge, in: [findings, hairs]}

  # The garments' gate does not look at the fur, so that they are still delivered if it fails.
  gate: {type: quality_gate, in: input.render, findings: findings, block: $block, warn: $warn, open: [quiet]}
  hair_gate: {type: quality_gate, in: input.fur, findings: hairs, block: $block, warn: $warn, open: [quiet]}
  fur_gate: {type: quality_gate, in: hair_gate, findings: findings, block: $block, warn: ""}

outputs:
  render: gate
  fur: fur_gate
  findings: all
