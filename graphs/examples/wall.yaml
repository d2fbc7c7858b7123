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
    doc: It lies along Z, with its edge towards -X.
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

      loft("/sabre/blade", vec(0.62, 0.66, 0.72), 32, function(u)
        local taper = sqrt(1.001 - smoothstep(0.7, 1.3, u) * 2)
        local width, half = (0.15 + 0.08 * u) * taper, 0.012 * taper
        local spine = vec(0.075 + 0.3 * u * u * u, 0, 2 * u - 0.9)
        return {spine + {0, half, 0}, spine + {-0.6 * width, half, 0}, spine + {-width, 0, 0},
                spine + {-0.6 * width, -half, 0}, spine + {0, -half, 0}}
      end)
      local brass = vec(0.7, 0.45, 0.1)
      rod("/sabre/guard", brass, -0.94, -0.9, function(u) return vec(0.17, 0.08, 0) * (0.85 + 0.15 * sin(pi * u)) end)
      rod("/sabre/grip", vec(0.08, 0.03, 0.02), -1.36, -0.94, function(u) return vec(0.04 + 0.004 * sin(12 * pi * u)) end)
      rod("/sabre/pommel", brass, -1.45, -1.35, function(u) return vec(0.005 + 0.11 * sqrt(u * (1 - u))) end)
  swing:
    type: transform
    in: sabre
    translate: {keys: {1: [2.15, 1.5, 0], 7: [2.3, 1.55, 0], 10: [1.9, 1.42, 0], 23: [-1.7, 0.5, 0], 30: [-2.4, 0.36, 0]}, interp: smooth}
    rotate: {keys: {1: [0, 20, 14], 7: [0, 30, 14], 30: [0, -25, 14]}, interp: smooth}

  fx:
    type: destruction
    in: wall.bricks
    coat: coat
    blade: swing
    direction: [0, 0.25, 0.6]

  save: {type: write, in: scene, file: wall.usdc}
  scene: {type: merge, in: [fx, fx.debris, swing]}
  still:
    type: render
    in: scene
    file: wall.png
    frames: [20]
    width: 1280
    height: 720
    samples: $samples
    focus: /wall/**
    target: [-0.1, 0.7, 0.3]
    angle: [-22, 9]
    zoom: 1.15
    light: [65, 38]
    gloss: 0.05
    sheen: 0
    per_part: {steel: {parts: /sabre/**, gloss: 0.9}}
  sheet:
    type: contact_sheet
    in: scene
    file: wall_sheet.png
    frames: [8, 13, 17, 21, 25, 30, 36, 46, 72]
    columns: 3
    width: 560
    height: 315
    samples: $(math.ceil(samples / 2))
    focus: /wall/**
    target: [-0.1, 0.6, 0.3]
    angle: [-22, 12]
    zoom: 0.9
    light: [65, 38]
    gloss: 0.05
    sheen: 0
    per_part: {steel: {parts: /sabre/**, gloss: 0.9}}

overrides:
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
            Cd = inside and vec(0.7, 0.67, 0.6) or vec(0.78, 0.62, 0.36)
          elseif part:find("mortar") then
            Cd = vec(0.5, 0.47, 0.42)
          else
            local fired = mix(vec(0.24, 0.06, 0.04), vec(0.5, 0.15, 0.06), rand(row, column))
            Cd = inside and mix(fired, vec(0.7, 0.24, 0.09), 0.7) or fired
          end
      crisp: {type: normals, in: painted, cusp: 1}
    output: crisp
