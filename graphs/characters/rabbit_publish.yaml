# Stands in for an animator: publishes the running rabbit as a small USD shot, laid out as docs/charfx.md describes.
#
#   plush run graphs/characters/rabbit_publish.yaml --out .
plush: 1
frames: 1-24

nodes:
  body: {type: rabbit_body, voxel: 0.012}
  jacket: {type: rabbit_jacket}
  # The modelled eyes and nose are heavier than all the rest, so this rabbit's are painted on.
  made_up:
    type: wrangle
    in: body.skin
    arrays: true
    code: |
      local eye = smoothstep(0.032, 0.024, distance(vec(abs(P.x), P.y, P.z), {0.056, 0.664, 0.104}))
      local nose = smoothstep(0.022, 0.014, distance(P, {0, 0.623, 0.147}))
      Cd = mix(mix(Cd, vec(0.01), eye), vec(0.85, 0.33, 0.3), nose)
      density = density * (1 - max(eye, nose))

  # Only the body moves. The garment and the groom are published in the bind pose.
  skin: {type: rename, in: made_up, to: "/char/body/skin/{name}"}
  volume: {type: rename, in: body.volume, to: /char/body/volume}
  flesh: {type: merge, in: [skin, volume]}
  running: {type: rabbit_gait, in: flesh}
  thin: {type: rename, in: jacket.sim, to: /char/cloth/jacket/sim}
  thick: {type: rename, in: jacket.render, to: "/char/cloth/jacket/render/{name}"}
  fur:
    type: groom
    in: made_up
    name: /char/fur
    count: 4000
    points: 4
    density: {attribute: density}
    length: {attribute: fur}
    comb_map: flow
    width: 0.002

  character: {type: merge, in: [running, thin, thick, fur]}
  tidy: {type: attribute_remove, in: character, attributes: "* ^P ^Cd ^st ^pin ^width"}
  save: {type: write, in: tidy, file: run.usdc}
