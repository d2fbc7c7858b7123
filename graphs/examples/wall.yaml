# A giant sabre cuts through a stuccoed brick wall.
plush: 1
frames: 1-72
params:
  rows: {default: 24, min: 1, doc: Courses of bricks.}
  columns: {default: 12, min: 1, doc: Bricks in a course.}
  samples: {default: 8, min: 1, doc: Rays for each pixel.}

nodes:
  wall: {type: masonry, rows: $rows, columns: $columns}
  coat: {type: merge, in: [wall.mortar, wall.stucco]}

  sabre:
    type: wrangle
    doc: It lies along Z, with its edge towards -X and its hilt towards the camera.
    code: |
      local function loft(name, color, rings, section)
        into(name, {Cd = color})
        local first, sides = nil, #section(0)
        for ring = 0, rings do
          for _, place in ipairs(section(ring / rings)) do
            local point = add_point(place)
            first = first or point
          end
        end
        local back, front = {}, {}
        for k = 0, sides - 1 do
          for ring = 0, rings - 1 do
            local a, b = first + ring * sides + k, first + ring * sides + (k + 1) % sides
            add_face({a, b, b + sides, a + sides})
          end
          back[sides - k], front[k + 1] = first + k, first + rings * sides + k
        end
        add_face(back)
        add_face(front)
      end
      local function rod(name, color, from, to, radii)
        loft(name, color, 24, function(u)
          local ring = {}
          for k = 1, 16 do ring[k] = vec(cos(k * pi / 8), sin(k * pi / 8), 0) * radii(u) + {0, 0, mix(from, to, u)} end
          return ring
        end)
      end

      loft("/sabre/blade", vec(0.4, 0.44, 0.5), 32, function(u)
        local taper = sqrt(1.001 - smoothstep(0.7, 1.3, u) * 2)
        local width, half = (0.15 + 0.08 * u) * taper, 0.012 * taper
        local spine = vec(0.075 + 0.3 * u * u * u, 0, 0.7 - 2 * u)
        return {spine + {0, -half, 0}, spine + {-0.6 * width, -half, 0}, spine + {-width, 0, 0},
                spine + {-0.6 * width, half, 0}, spine + {0, half, 0}}
      end)
      local brass = vec(0.7, 0.45, 0.1)
      rod("/sabre/guard", brass, 0.7, 0.74, function(u) return vec(0.17, 0.08, 0) * (0.85 + 0.15 * sin(pi * u)) end)
      rod("/sabre/grip", vec(0.08, 0.03, 0.02), 0.74, 1.16, function(u) return vec(0.04 + 0.004 * sin(12 * pi * u)) end)
      rod("/sabre/pommel", brass, 1.15, 1.25, function(u) return vec(0.005 + 0.11 * sqrt(u * (1 - u))) end)
  swing:
    type: transform
    in: sabre
    translate:
      keys:
        1: [2.4, 1.58, 0.3]
        7: [2.5, 1.65, 0.3]
        10: [2.0, 1.46, 0.3]
        23: [-1.5, 0.46, 0.3]
        32: [-3.6, 0.8, 0.3]
      interp: smooth
    rotate: {keys: {1: [8, 20, 16], 7: [8, 10, 16], 32: [8, 35, 16]}, interp: smooth}

  fx:
    type: destruction
    in: wall.bricks
    coat: coat
    blade: swing
    pieces: 800
    reach: 0.17
    direction: [0, 0.25, 0.55]
    outer_strength: 400
    strength: 8000
    break_threshold: 0.008
    debris: 10
    force: 190

  scene: {type: merge, in: [fx, fx.debris, swing]}
  save: {type: write, in: scene, file: wall.usdc}
  still:
    type: render
    in: scene
    file: wall.png
    frames: [21]
    width: 1280
    height: 720
    samples: $samples
    target: [-0.2, 0.68, 0.3]
    angle: [-22, 12]
    zoom: 1.08
    focus: /wall/**
    light: [62, 34]
    light_radius: 4
    sky_color: [0.16, 0.25, 0.42]
    horizon_color: [0.5, 0.54, 0.6]
    ground_color: [0.36, 0.33, 0.29]
    gloss: 0.05
    sheen: 0
    per_part: {steel: {parts: /sabre/**, gloss: 0.8}}
  sheet:
    type: contact_sheet
    in: scene
    file: wall_sheet.png
    frames: [8, 15, 19, 23, 29, 36, 43, 50, 72]
    columns: 3
    width: 560
    height: 315
    samples: $(math.ceil(samples / 2))
    target: [-0.1, 0.42, 0.6]
    angle: [-22, 15]
    zoom: 0.8
    focus: /wall/**
    light: [62, 34]
    light_radius: 4
    sky_color: [0.16, 0.25, 0.42]
    horizon_color: [0.5, 0.54, 0.6]
    ground_color: [0.36, 0.33, 0.29]
    gloss: 0.05
    sheen: 0
    per_part: {steel: {parts: /sabre/**, gloss: 0.8}}

overrides:
  fx/solve:
    set: {wind: [0, 0, 4.5], impact_spread: 0.07} # The wind tips the top of the wall towards the camera.
  fx/broken_up:
    nodes:
      weathered:
        type: wrangle
        doc: Some of the stucco fell off long ago.
        in: original
        over: once
        code: |
          for _, piece in ipairs(geo:parts()) do
            local place = geo:point("P", piece.first_point)
            if piece.name:find("stucco") and noise(place * 0.9, 2, 3) + 0.35 * (0.9 - place.y) > 0.02 then
              for face = piece.first_face, piece.first_face + piece.face_count - 1 do remove_face(face) end
            end
          end
    output: weathered
  fx/dressed:
    nodes:
      painted:
        type: wrangle
        in: original
        over: face
        code: |
          if part:find("stucco") then
            Cd = inside and vec(0.7, 0.67, 0.6) or vec(0.74, 0.6, 0.38)
          elseif part:find("mortar") then
            Cd = vec(0.5, 0.47, 0.42)
          else
            local fired = mix(vec(0.24, 0.06, 0.04), vec(0.5, 0.15, 0.06), rand(row, column))
            Cd = inside and mix(fired, vec(0.7, 0.24, 0.09), 0.7) or fired
          end
      crisp: {type: normals, in: painted, over: corner, crease: 1}
    output: crisp
