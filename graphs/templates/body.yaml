plush: 1
template:
  name: body
  version: 1
  doc: Turns an animated body into a collider that leaves room for cloth, and finds what else is near it.
inputs:
  skin: {type: mesh, doc: The animated skin.}
  volume: {type: mesh, optional: true, doc: 'What cloth lies on: the skin with room for fur, or else the skin.'}
  garments: {type: mesh, optional: true, doc: The garments at rest. The body keeps its detail near them.}
  props: {type: geometry, optional: true, doc: The set. Meshes that come near the character become colliders.}
  others: {type: mesh, optional: true, doc: The bodies of other characters.}
params:
  gap: {default: 0.0, min: 0, unit: m, doc: Room for cloth wherever the body touches. 0 scales with the body.}
  jiggle: {default: 0.0, min: 0, doc: 'How much the flesh lags and swings: a number, or a map on both skin and volume.'}
nodes:
  skin: {type: slot, in: input.skin, doc: The skin as it arrives.}
  outer: {type: fallback, in: [input.volume, skin]}
  pre: {type: slot, in: outer, skin: skin, doc: The volume as it arrives. Paint it here.}
  jiggle_skin: {type: jiggle, in: skin, amplitude: $jiggle, bypass: $(jiggle == 0), open: true}
  jiggle_volume: {type: jiggle, in: pre, amplitude: $jiggle, bypass: $(jiggle == 0), open: true}
  nothing: {type: fallback, in: []}
  flesh: {type: switch, in: [nothing, jiggle_skin], index: $(jiggle ~= 0)}
  trim: {type: trim, in: jiggle_volume, near: input.garments, open: true}
  bare: {type: bare, in: trim, garments: input.garments, open: true}

  props: {type: nearby, in: input.props, near: input.skin, open: true}
  others: {type: nearby, in: input.others, near: input.skin, open: true}
  trim_others: {type: trim, in: others, open: true}

  clean: {type: deintersect, in: bare, others: trim_others, props: props, gap: $gap, open: true}
  post: {type: slot, in: clean, skin: jiggle_skin, doc: The finished collider.}
  around: {type: merge, in: [clean.others, props]}
  yielding:
    type: attribute_create
    in: around
    name: yield
    value: 0.5
    doc: Cloth that is caught on a corner, or on another character, pulls free.
    open: true
  obstacles: {type: merge, in: [post, yielding]}
outputs: {collider: post, skin: jiggle_skin, flesh: flesh, props: props, obstacles: obstacles}
