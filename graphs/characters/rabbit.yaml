# A furry rabbit in a jacket, running. Nothing is read from a file: the rabbit_* templates beside this one model and
# animate it, and `charfx`, which ships with plush, does the cloth and the fur.
plush: 1
frames: 1-31

params:
  hairs: {type: int, default: 280000, min: 0, doc: How many hairs to grow.}
  glance: {type: float, default: 0, unit: degrees, doc: Turns the head to its left.}
  wind: {type: vec3, default: [0, 0, 0], unit: m/s, doc: Blows on the jacket.}

nodes:
  # The model, in its bind pose.
  body: {type: rabbit_body}
  jacket: {type: rabbit_jacket}

  coat:
    type: groom
    in: body.skin
    name: /rabbit/fur
    count: $hairs
    points: 4
    density: {attribute: density}
    length: {attribute: fur}
    comb_map: flow
    lean: 30
    bend: 35
    clump: 0.28
    clump_size: 0.012
    frizz: 0.2
    width: 0.00055
    tip_tint: [1.15, 1.15, 1.15]
    color_variation: 0.1

  # The animation: what an animator would publish.
  skin: {type: rabbit_gait, in: body.skin, glance: $glance}
  volume: {type: rabbit_gait, in: body.volume, glance: $glance}
  face: {type: rabbit_gait, in: body.face, glance: $glance}

  # The effects.
  fx:
    type: charfx
    skin: skin
    volume: volume
    sim: jacket.sim
    render: jacket.render
    groom: coat
    wind: $wind

  picture:
    type: render
    in: [fx.skin, fx.render, fx.fur, face]
    file: rabbit.png
    frames: [$(last)]
    angle: [-70, 4]
    light: [28, 52]
    gloss: 0.1
    per_part:
      wet: {parts: "**/*eye", gloss: 0.95, sheen: 0}
      polished: {parts: "**/nose **/buttons", gloss: 0.6}
