plush: 1
template:
  name: rabbit_jacket
  version: 1
  doc: A jacket of five flat panels, wrapped round rabbit_body and sewn. `st` says where each point lay on the bolt.

params:
  color: {type: vec3, default: [0.46, 0.025, 0.02], doc: Of the cloth.}
  trim: {type: vec3, default: [0.8, 0.47, 0.09], doc: "Of the piping, cuffs and buttons."}

nodes:
  # A place on the jacket is `turn` degrees round from the front, and `down` from the neck (0) to the hem (1).
  pieces:
    type: wrangle
    with:
      color: $color
      trim: $trim
      # The turn of the front edge: a V neck, two buttons and a cutaway.
      opening: {keys: {0: 50, 0.4: 0, 0.56: 0, 0.68: 7, 0.8: 17, 0.9: 29, 0.96: 40, 1: 54}, interp: linear}
    code: |
      local NECK, HEM = vec(0.084, 0.5), vec(0.152, 0.265) -- Radius and height.
      local SHOULDER, ARM, CUFF = vec(0.06, 0.435, 0), vec(0.966, -0.259, 0), 0.165
      local ROWS = 25
      local side -- 1 while the left half is made, and -1 for the right.

      -- A grid of quads. For u and v from 0 to 1, `at` gives a place and, for cloth, its `st` and whether it is pinned.
      local function patch(columns, rows, Cd, at)
        local points, flat, across = {}, {}, columns + 1
        for i = 0, across * (rows + 1) - 1 do
          local place, st, pinned = at(i % across / columns, i // across / rows)
          points[i] = add_point(place * {side, 1, 1}, {Cd = Cd, pin = pinned and 1 or 0})
          flat[i] = st and st * {side, 1}
          if i > across and i % across > 0 then
            local a, b, c, d = i - 1, i, i - across, i - across - 1
            if side < 0 then b, d = d, b end
            local per_corner = st and {st = {flat[a], flat[b], flat[c], flat[d]}}
            add_face({points[a], points[b], points[c], points[d]}, nil, per_corner)
          end
        end
      end

      -- The body is a cone, so it unrolls without stretching.
      local function cone(turn, down, lift)
        local ring = mix(NECK, HEM, down)
        return rotate(vec(0, ring.y, ring.x + (lift or 0)), {0, 1, 0}, turn)
      end
      local function unrolled(turn, down)
        local flare = normalize(HEM - NECK).x
        return vec(sin(rad(turn) * flare), -cos(rad(turn) * flare)) * mix(NECK.x, HEM.x, down) / flare
      end

      -- A sleeve is the rim of the armhole, drawn out along the arm. It unrolls too.
      local function armhole(down) return 27 * sqrt(max(1 - ((down - 0.32) / 0.24) ^ 2, 0)) end
      local rim, girth = {}, {}
      for step = 0, 24 do
        local down = (2 + abs(12 - step)) / ROWS
        rim[step] = cone(90 + sign(12 - step) * armhole(down), down)
        girth[step] = step == 0 and 0 or girth[step - 1] + length(cross(rim[step] - rim[step - 1], ARM))
      end
      local function sleeve(along, around, lift)
        local step = round(24 * around)
        local start = dot(rim[step] - SHOULDER, ARM)
        local reach, outwards = mix(start, CUFF, along), rim[step] - SHOULDER - ARM * start
        return SHOULDER + ARM * reach + outwards * (1 + (lift or 0)), vec(0.01 + girth[step], reach)
      end

      local function front(u, down)
        local turn = mix(opening(down), 90 - armhole(down), u)
        return cone(turn, down), unrolled(turn, down) + {0.3, 0}
      end
      local function back(u, down)
        local turn = mix(90 + armhole(down), 180, u)
        return cone(turn, down), unrolled(turn - 180, down), down == 0
      end

      -- The trimmings are not simulated: they ride on the cloth.
      local function arch(t) return max(sin(pi * t), 0) ^ 0.35 end
      local function piping(Cd, path)
        patch(24, 6, Cd, function(u, v)
          local along = normalize(path(min(u + 0.04, 1)) - path(max(u - 0.04, 0)))
          return path(u) + 0.002 * rotate(normalize(cross(along, path(u) * {1, 0, 1})), along, -360 * v)
        end)
      end
      local function flap(outline) -- `outline` gives a (turn, down) on the fold, and the way from there to the edge.
        local function at(u, v)
          local fold, spread = outline(u)
          return cone(fold.x + v * spread.x, fold.y + v * spread.y, 0.001 + 0.007 * v ^ 0.4)
        end
        patch(24, 6, 0.5 * color, at)
        piping(trim, function(u) return at(u, 1) end)
      end
      local function button(down)
        patch(16, 6, trim, function(u, v)
          local dome = rotate(rotate({0, 0, 0.011}, {1, 0, 0}, 90 * v), {0, 0, 1}, 360 * u)
          return cone(0, down, 0.004) + dome * {1, 1, 0.6}
        end)
      end

      for half = 1, -1, -2 do
        side = half
        into("/rabbit/jacket/sim")
        patch(12, ROWS, color, front)
        patch(12, ROWS, color, back)
        patch(12, 24, color, sleeve)

        into("/rabbit/jacket/trim")
        flap(function(u) return vec(opening(0.4 * u), 0.4 * u), vec(34, 0.13) * min(3 * u, 1 - u) end) -- Lapel.
        flap(function(u) return vec(50 + 130 * u, 0), vec(0, 0.075 * arch(u / 2)) end) -- Collar.
        flap(function(u) return vec(44 + 36 * u, 0.72), vec(0, 0.12 * arch(u)) end) -- Pocket.
        piping(trim, function(u) return cone(opening(0.4 + 0.6 * u), 0.4 + 0.6 * u) end) -- Front edge.
        piping(trim, function(u) return cone(mix(opening(1), 180, u), 1) end) -- Hem.
        piping(0.5 * color, function(u) return (sleeve(0, u)) end) -- Shoulder seam.
        patch(6, 24, trim, function(u, v) return (sleeve(0.86 + 0.15 * u, v, 0.08 * arch(u))) end) -- Cuff.

        into("/rabbit/jacket/buttons")
        button(0.48 + 0.065 * side)
      end

  panels: {type: split, in: pieces, parts: "**/sim"}
  sewn: {type: fuse, in: panels}
  fine: {type: subdivide, in: sewn, scheme: linear}
  shell: {type: rename, in: fine, to: shell}
  finished: {type: merge, in: [shell, panels.other]}

outputs: {sim: sewn, render: finished}
