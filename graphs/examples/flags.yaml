# Five flags in one gusty wind, and in one solve: silk, cotton, wool, denim and leather, from left to right.
#   plush run graphs/examples/flags.yaml
plush: 1
frames: 1-48
preroll: 12
params:
  wind: [4, 0, 0.5]
nodes:
  cloth: {type: grid, size: [0.6, 0.4], rows: 25, columns: 37}
  upright: {type: transform, in: cloth, rotate: [90, 0, 0], translate: [0.3, 1, 0]}
  flag: {type: wrangle, in: upright, code: "pin = P.x < 0.001 and 1 or 0"}
  flags:
    type: wrangle
    inputs: {flag: flag}
    in: named
    code: |
      local place = index // flag.point_count
      P.x = P.x + 0.8 * place
      Cd = mix(vec(0.8, 0.12, 0.08), vec(0.08, 0.2, 0.6), place / 4)
  named: {type: merge, in: [silk, cotton, wool, denim, leather]}
  silk: {type: rename, in: flag, to: /silk}
  cotton: {type: rename, in: flag, to: /cotton}
  wool: {type: rename, in: flag, to: /wool}
  denim: {type: rename, in: flag, to: /denim}
  leather: {type: rename, in: flag, to: /leather}
  feet: {type: line, from: [-0.01, 0.62, 0], to: [3.19, 0.62, 0], points: 5}
  pole: {type: tube, radius: 0.008, height: 1.24}
  poles: {type: copy_to_points, in: pole, points: feet}
  solve:
    type: cloth_solve
    in: flags
    wind: $wind
    gust: 0.6
    per_part:
      silk: {parts: /silk, preset: silk}
      wool: {parts: /wool, preset: wool}
      denim: {parts: /denim, preset: denim}
      leather: {parts: /leather, preset: leather}
  picture: {type: render, in: [solve, poles], file: flags.png, frames: [48], angle: [0, 8], width: 1400, height: 500}
