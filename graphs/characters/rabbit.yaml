# A furry rabbit in a jacket, running. Nothing is read from a file: the rabbit_* templates beside this one model and
# animate it, and `charfx`, which ships with plush, does the cloth and the fur.
#
#   plush run graphs/characters/rabbit.yaml --set hairs=50000 --set wind=4,0,0
plush: 1
frames: 1-25

params:
  hairs: {type: int, default: 280000, min: 0, doc: How many hairs to grow.}
  glance: {type: float, default: 0, unit: degrees, doc: Turns the head to its left.}
  wind: {type: vec3, default: [0, 0, 0], unit: m/s, doc: The air's mean velocity.}

nodes:
  # The model, in its bind pose. A node reads another by name: `jacket.sim` is the output `sim` of `jacket`.
  body: {type: rabbit_body}
  jacket: {type: rabbit_jacket}
  coat:
    type: groom
    in: body.skin
    name: /rabbit/fur
    count: $hairs
    points: 4
    # These three are painted on the skin.
    density: {attribute: density}
    length: {attribute: fur}
    comb_map: flow
    clump: 0.28
    frizz: 0.2
    width: 0.00055
    tip_tint: 1.15
    color_variation: 0.1

  # The animation. In production these would be `read` nodes on what the animator published.
  skin: {type: rabbit_gait, in: body.skin, glance: $glance}
  volume: {type: rabbit_gait, in: body.volume, glance: $glance}
  face: {type: rabbit_gait, in: body.face, glance: $glance}

  # The effects: every character goes through this one locked template.
  fx:
    type: charfx
    skin: skin
    volume: volume
    sim: jacket.sim
    render: jacket.render
    groom: coat
    wind: $wind

  # `plush run` cooks whatever writes a file, and only what that needs.
  picture:
    type: render
    in: [fx.skin, fx.render, fx.fur, face]
    file: rabbit.png
    frames: [$(last)]
    angle: [-70, 5]
    light: [28, 52]
    gloss: 0.1
    per_part:
      wool: {parts: "**/shell **/trim", gloss: 0, sheen: 0.15}
      polished: {parts: "**/nose **/buttons", gloss: 0.6}
      wet: {parts: "**/*eye", gloss: 0.95, sheen: 0}

# A template opens some of its inner nodes to us. A shot can override this again.
overrides:
  fx/cloth/solve:
    set: {preset: wool}
