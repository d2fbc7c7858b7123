# Long hair on a head that shakes and nods, over still shoulders:
#   plush run graphs/examples/long_hair.yaml
plush: 1
frames: 1-72
params:
  hairs: {default: 30000, doc: Hairs in the full groom.}
  wind: {type: vec3, default: [0, 0, 0], unit: m/s, doc: The mean wind.}
nodes:
  ball: {type: sphere, name: /head, radius: 1, rows: 32, columns: 48}
  head:
    type: wrangle
    in: ball
    code: |
      -- The face looks along +z. The hairline runs from the brow, behind the ears, to the nape.
      local hairline = fit(P.z, -0.5, 0.75, -0.35, 0.62)
      scalp = smoothstep(hairline, hairline + 0.08, P.y)
      local y = P.y
      local nose = 0.22 * exp(-60 * P.x ^ 2 - 22 * (P.y + 0.12) ^ 2) * max(P.z, 0)
      local jaw = fit(P.y, -1, 0, 0.85, 1)
      P = vec(0.078 * P.x * jaw, 0.108 * P.y + 0.33, 0.092 * (P.z + nose))
      Cd = mix(vec(0.72, 0.46, 0.34), vec(0.12, 0.035, 0.012), smoothstep(hairline - 0.2, hairline - 0.12, y))
  bust:
    type: wrangle
    in: ball
    code: |
      local shoulders = smoothstep(0.55, -0.1, P.y)
      local round = normalize(vec(P.x, 0, P.z)) * min(1, 3 * length(vec(P.x, P.z)))
      P = vec(round.x * mix(0.04, 0.2, shoulders), 0.135 + 0.135 * P.y, round.z * mix(0.042, 0.09, shoulders) - 0.01)
      Cd = mix(vec(0.72, 0.46, 0.34), vec(0.1, 0.25, 0.35), smoothstep(0.2, 0.19, P.y))
  shoulders: {type: rename, in: bust, to: /shoulders}

  grown:
    type: groom
    in: head
    name: /hair
    count: $hairs
    points: 20
    density: {attribute: scalp}
    length: 0.3
    width: 0.0005
    color_variation: 0.35
    tip_tint: [2.6, 2.6, 2.2]
  styled:
    type: wrangle
    in: grown
    over: curve
    code: |
      -- Each hair leaves the parting sideways and backwards, follows the skull, and falls in loose waves.
      local centre, skull = vec(0, 0.33, 0), vec(0.078, 0.108, 0.092)
      local lock = noise3(P * 45)
      local lift = 1.05 + 0.09 * rand(index) + 0.1 * max(P.y - 0.33, 0) / 0.108
      local step = (P.y - 0.2 + 0.02 * lock.x - 0.03 * rand(index, 1)) * 1.25 / 19 + 0.001
      local place, side = P, sign(P.x)
      for k, point in ipairs(geo:points(index)) do
        set_point("P", point, place)
        local out = (place - centre) / skull
        local front = smoothstep(-0.2, 0.7, out.z)
        local way = vec(side * (0.1 * max(out.y, 0) + 1.2 * front * max(out.y, 0)), -1, -1.1 * front)
        local normal = normalize(out / skull)
        if out.y > 0 then way = way - normal * dot(way, normal) end
        way = normalize(way) + 0.16 * noise3(place * vec(25, 16, 25)) + 0.05 * lock
        place = place + normalize(way) * step
        out = (place - centre) / skull
        local least = mix(1, lift, smoothstep(0, 4, k))
        if length(out) < least then place = centre + normalize(out) * least * skull end
      end

  turning:
    type: wrangle
    in: head
    with:
      shake: {keys: {1: 0, 6: 0, 14: 65, 24: -65, 34: 50, 42: 0}, interp: smooth}
      nod: {keys: {42: 0, 49: 22, 56: -16, 63: 0}, interp: smooth}
    code: |
      local neck = vec(0, 0.25, -0.01)
      P = neck + rotate(rotate(P - neck, vec(1, 0, 0), nod), vec(0, 1, 0), shake)
  hair:
    type: fur
    groom: styled
    skin: turning
    cloth: shoulders
    solver: advanced
    keep: 0.03
    wind: $wind

  sheet: {type: contact_sheet, in: [turning, shoulders, hair], file: long_hair.png, count: 9, zoom: 1.15}
