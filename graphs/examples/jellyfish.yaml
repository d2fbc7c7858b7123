# A jellyfish that swims by squeezing its bell quickly and opening it slowly:
#   plush run graphs/examples/jellyfish.yaml
plush: 1
frames: 1-144
params:
  amplitude: {default: 1.0, doc: At 0 it hangs still.}
nodes:
  shape:
    type: wrangle
    name: /jellyfish
    code: |
      -- A closed surface from a function of two numbers from 0 to 1: down it, and round it.
      local function lathe(rows, columns, at)
        local rings = {}
        for row = 0, rows do
          local ring = {}
          for column = 1, columns do
            local is_pole = column > 1 and (row == 0 or row == rows)
            ring[column] = is_pole and ring[1] or add_point(at(row / rows, column / columns))
          end
          rings[row] = ring
        end
        for row = 1, rows do
          local up, down = rings[row - 1], rings[row]
          for a = 1, columns do
            local b = a % columns + 1
            if row > 1 then add_face({up[a], up[b], down[b]}) end
            if row < rows then add_face({up[a], down[b], down[a]}) end
          end
        end
      end
      local function circle(turn) return vec(cos(2 * pi * turn), 0, sin(2 * pi * turn)) end

      -- The bell: down the outside, round the scalloped rim and up the inside.
      lathe(64, 96, function(s, turn)
        local out, side = sin(pi * s), cos(pi * s)
        local angle = 1.5 * out * (1 + 0.045 * out ^ 8 * abs(sin(16 * pi * turn)))
        local radius = 0.18 + 0.022 * side ^ 3 + 0.008 * side
        local stripe = smoothstep(0.75, 1, cos(32 * pi * turn)) * smoothstep(0.1, 0.4, out)
        local colour = mix(vec(0.95, 0.62, 0.8), vec(0.55, 0.1, 0.55), max(0.7 * stripe, out ^ 30))
        return circle(turn) * radius * sin(angle) + vec(0, 0.85 * radius * cos(angle), 0), {Cd = colour, muscle = out}
      end)
      -- Tentacles hang from the rim, and four frilled arms from the middle.
      for i = 1, 12 do
        lathe(40, 6, function(s, turn)
          local sway = 0.012 * s * sin(9 * s + 2 * i)
          local centre = circle(i / 12 + sway) * (0.176 - 0.03 * s + sway)
            + vec(0, 0.035 - (0.36 + 0.1 * rand(i)) * s, 0)
          return centre + circle(turn) * 0.004 * min(1, 40 * s) * sqrt(1 - s), {Cd = vec(0.8, 0.55, 0.9), muscle = 0}
        end)
      end
      for i = 1, 4 do
        lathe(70, 16, function(s, turn)
          local frill = 1 + 0.5 * sin(6 * pi * turn + 5 * sin(30 * s + i))
          local centre = circle(i / 4 + 0.3 * s) * (0.02 + 0.03 * sin(2.5 * s)) + vec(0, 0.15 - 0.45 * s, 0)
          local radius = 0.016 * frill * sqrt(abs(sin(pi * s)))
          return centre + circle(turn) * radius,
            {Cd = mix(vec(0.9, 0.25, 0.4), vec(1, 0.8, 0.8), frill - 0.5), muscle = 0}
        end)
      end
  jellyfish:
    type: creature
    in: shape
    medium: water
    amplitudes: {attribute: muscle}
    waves_from: {at: [0, 0.2, 0]}
    wave_speed: 2.5
    period: 1.25
    along: {keys: {0: 1.05, 0.15: 0.5, 0.25: 0.5, 1: 1.05}, interp: smooth}
    keep_volume: false
    amplitude: $amplitude
  save: {type: write, in: jellyfish, file: jellyfish.usdc}
  sheet:
    type: contact_sheet
    in: jellyfish
    file: jellyfish.png
    frames: [1, 37, 50, 90, 97, 144]
    angle: [0, 5]
    target: [0, 0.13, 0]
    zoom: 0.58
    width: 300
    height: 480
    ground: false
    sky_color: [0.1, 0.3, 0.5]
    horizon_color: [0.02, 0.1, 0.25]
    ground_color: [0.01, 0.03, 0.1]
    gloss: 0.7
    sheen: 0.8
overrides:
  jellyfish/tets: {set: {edge: 0.026}}
  jellyfish/frames: {set: {around: [0, 1, 0], in_layers: false}}
