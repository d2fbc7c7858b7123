# The rabbit runs into a gale. Its coat and its whiskers are two parts of one groom, each with its own settings:
#   plush run graphs/examples/rabbit_gale.yaml
plush: 1
extends: ../characters/rabbit.yaml

params:
  glance: -30
  wind: [-4, 2, -13]

nodes:
  # Grown whiskers take the place of the model's rigid ones.
  rigid: {type: split, in: body.face, parts: "**/*whiskers"}
  pads:
    type: wrangle
    in: body.skin
    arrays: true
    code: |
      pad = smoothstep(0.014, 0.008, distance(vec(abs(P.x), P.y, P.z), {0.052, 0.6, 0.134}))
      flow, Cd = vec(sign(P.x), 40 * (P.y - 0.6), 0), vec(1)
  whiskers:
    type: groom
    in: pads
    name: /rabbit/whiskers
    count: 14
    points: 12
    density: {attribute: pad}
    comb_map: flow
    length: 0.14
    lean: 20
    droop: 25
    frizz: 0.03
    width: 0.0015
  groom: {type: merge, in: [coat, whiskers]}
  sheet: {type: contact_sheet, in: [fx.skin, fx.render, fx.fur, face], file: rabbit_gale_sheet.png, angle: [-50, 4]}

overrides:
  face:
    set: {in: rigid.other}
  coat:
    set: {points: 5, length: {attribute: fur, scale: 1.5}}
  fx:
    set: {groom: groom, fur_solver: advanced, gust: 0.6, keep: 0.04}
  fx/fur/hair:
    set:
      radius: 0.00002
      self_contact: false
      per_part:
        whiskers: {parts: /rabbit/whiskers, preset: whisker, radius: 0.00022}
  picture:
    set: {file: rabbit_gale.png, angle: [-50, 4], zoom: 1.15}
