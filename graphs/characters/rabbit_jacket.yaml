plush: 1
template:
  name: rabbit_jacket
  version: 1
  doc: A jacket of five flat panels, wrapped round rabbit_body and sewn. `st` says where each point lay on the bolt.
params:
  color: {type: vec3, default: [0.55, 0.035, 0.025], doc: Of the cloth.}
  trim: {type: vec3, default: [0.85, 0.52, 0.1], doc: "Of the piping, stitches and buttons."}

nodes:
  pieces:
    type: wrangle
    with:
      color: $color
      trim: $trim
      # Degrees from the front's centre to its edge, from the neck (0) to the hem (1).
      opening: {keys: {0: 50, 0.4: 0, 0.52: 0, 0.7: 10, 0.88: 26, 1: 52}, interp: linear}
    code: |
      local NECK, HEM, SLOPE, ROWS = vec(0.084, 0.5), vec(0.152, 0.265), 0.278, 25
      local ARM, CUFF = vec(0.966, -0.259, 0), 0.112 -- The arm's direction, and how far along it the sleeve ends.
      local side

      -- A grid of quads. `at` gives a place on the left half, and a place on the bolt, for u and v from 0 to 1.
      local function patch(columns, rows, Cd, at)
        local points, flat = {}, {}
        for i = 0, (columns + 1) * (rows + 1) - 1 do
          local place, st, pin = at(i % (columns + 1) / columns, i // (columns + 1) / rows)
          points[i] = add_point(place * {side, 1, 1}, {Cd = Cd, pin = pin})
          flat[i] = st and st * {side, 1}
          if i > columns and i % (columns + 1) > 0 then
            local a, b, c, d = i - 1, i, i - columns - 1, i - columns - 2
            if side < 0 then b, d = d, b end
            add_face({points[a], points[b], points[c], points[d]}, nil, st and {st = {flat[a], flat[b], flat[c], flat[d]}})
          end
        end
      end

      -- The body is a cone, so it unrolls without stretching. `turn` is in degrees from the front.
      local function cone(turn, down, lift)
        local ring = mix(NECK, HEM, down)
        return rotate(vec(0, ring.y, ring.x + (lift or 0)), {0, 1, 0}, turn)
      end
      local function unrolled(turn, down)
        local angle = rad(turn) * SLOPE
        return vec(sin(angle), -cos(angle)) * mix(NECK.x, HEM.x, down) / SLOPE
      end
      local function armhole(down) return 27 * sqrt(max(1 - ((down - 0.32) / 0.24) ^ 2, 0)) end

      -- A sleeve is the armhole, drawn along the arm. Its edge is 24 steps long, from the armpit over the front.
      local rim, girth = {}, {}
      for step = 0, 24 do
        local down = (2 + abs(step - 12)) / ROWS
        rim[step] = cone(90 + sign(step - 12) * armhole(down), down)
        girth[step] = step == 0 and 0 or girth[step - 1] + length(cross(rim[step] - rim[step - 1], ARM))
      end
      local function sleeve(round_arm, reach, lift)
        local step = round(24 * round_arm)
        local place = rim[step] + ARM * reach * (CUFF - dot(rim[step], ARM))
        local outwards = normalize(place - {0.06, 0.435, 0} - ARM * dot(place - {0.06, 0.435, 0}, ARM))
        return place + outwards * (lift or 0), vec(girth[step] + 0.01, dot(place, ARM) + 0.1)
      end

      local function cut_panels()
        patch(12, ROWS, color, function(u, v)
          local turn = mix(opening(v), 90 - armhole(v), u)
          return cone(turn, v), unrolled(turn, v) + {0.3, 0}, 0
        end)
        patch(12, ROWS, color, function(u, v)
          local turn = mix(90 + armhole(v), 180, u)
          return cone(turn, v), unrolled(turn - 180, v), v == 0 and 1 or 0
        end)
        patch(12, 24, color, function(u, v) return sleeve(1 - v, u) end)
      end

      local function arch(t) return max(sin(pi * t), 0) ^ 0.35 end
      local function piping(steps, at)
        patch(steps, 6, trim, function(u, v)
          local along = normalize(at(min(u + 0.02, 1)) - at(max(u - 0.02, 0)))
          return at(u) + 0.0022 * rotate(normalize(cross(along, at(u) * {1, 0, 1})), along, -360 * v)
        end)
      end
      -- A flap with a piped edge, between two lines of (turn, down).
      local function flap(fold, edge)
        local function at(u, v)
          local place = mix(fold(u), edge(u), v)
          return cone(place.x, place.y, 0.001 + 0.007 * v ^ 0.4)
        end
        patch(24, 6, 0.7 * color, at)
        piping(40, function(u) return at(u, 1) end)
      end
      local function button(turn, down)
        patch(16, 6, trim, function(u, v)
          local radius = 0.011 * sin(v * pi / 2)
          return cone(turn + 480 * radius * cos(2 * pi * u), down + 4.1 * radius * sin(2 * pi * u), 0.004 + 0.005 * cos(v * pi / 2))
        end)
      end

      for half = 1, -1, -2 do
        side = half
        into("/rabbit/jacket/sim")
        cut_panels()
        into("/rabbit/jacket/trim")
        flap(function(u) return vec(opening(0.4 * u), 0.4 * u) end,
             function(u) return vec(opening(0.4 * u), 0.4 * u) + vec(24, 0.1) * min(5 * u, 1.25 * (1 - u)) end)
        flap(function(u) return vec(50 + 130 * u, 0) end, function(u) return vec(56 + 124 * u, 0.11 * arch(u / 2)) end)
        flap(function(u) return vec(48 + 38 * u, 0.7) end, function(u) return vec(48 + 38 * u, 0.7 + 0.12 * arch(u)) end)
        piping(30, function(u) return cone(opening(0.4 + 0.6 * u), 0.4 + 0.6 * u) end)
        piping(50, function(u) return cone(mix(opening(1), 180, u), 1) end)
        patch(6, 24, trim, function(u, v) return (sleeve(v, 0.85 + 0.16 * u, 0.004 * arch(u))) end)
        into("/rabbit/jacket/buttons")
        button(side > 0 and 0 or 22, side > 0 and 0.46 or 0.62)
      end

  cut: {type: split, in: pieces, parts: "**/sim"}
  sewn: {type: fuse, in: cut}
  smooth: {type: subdivide, in: sewn, scheme: linear}
  shell: {type: rename, in: smooth, to: shell}
  finished: {type: merge, in: [shell, cut.other]}

outputs: {sim: sewn, render: finished}
