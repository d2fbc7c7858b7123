plush: 1
template: {name: meadow, version: 1, doc: "Grass and daisies round the origin, in a ring of bushes."}

params:
  size: {type: float, default: 10, min: 0, unit: m, doc: From side to side.}
  tufts: {type: int, default: 6000, min: 0, doc: How many. One in twenty has a daisy.}

nodes:
  lawn: {type: grid, size: [$size, $size], rows: 2, columns: 2}
  spots: {type: scatter, in: lawn, count: $tufts, seed: 2}

  plants:
    type: wrangle
    in: spots
    code: |
      local UP = vec(0, 1, 0)
      local function outwards(degrees) return rotate({1, 0, 0}, UP, degrees) end
      local function blade(height, lean, width)
        local green = mix(vec(0.12, 0.24, 0.035), {0.3, 0.4, 0.08}, random())
        local tip = P + height * (UP + lean)
        add_curve({P, P + height * (0.5 * UP + 0.3 * lean), tip}, {Cd = green}, {width = {width, width, 0.001}})
        return tip
      end

      into("/meadow/grass")
      for _ = 1, 9 do blade(0.025 + 0.05 * random(), 0.8 * random() * outwards(360 * random()), 0.005) end
      if index % 20 == 0 then
        local heart = blade(0.06 + 0.05 * random(), 0.2 * outwards(360 * random()), 0.003)
        local tilt = 30 + 30 * random()
        into("/meadow/daisies")
        for petal = 1, 10 do
          local function at(turn, radius)
            return heart + radius * rotate(outwards(36 * petal + turn), {0.5, 0, 1}, tilt)
          end
          add_face({heart, at(-16, 0.019), at(-6, 0.026), at(6, 0.026), at(16, 0.019)}, {Cd = vec(1)})
        end
        into("/meadow/hearts")
        add_point(heart, {Cd = vec(1, 0.6, 0.03), width = 0.015})
      end
      remove()

  bushes:
    type: wrangle
    name: /meadow/bushes
    with: {size: $size}
    code: |
      for turn = 0, 359, 7 do
        local centre = rotate({1, 0, 0}, {0, 1, 0}, turn) * size * (1.1 + 0.4 * random())
        local spread, green = 0.5 + 0.8 * random(), mix(vec(0.16, 0.3, 0.17), {0.33, 0.42, 0.17}, random())
        for _ = 1, 90 do
          local offset = normalize(vec(random() - 0.5, 0.5 * random(), random() - 0.5)) * {1, 0.55, 1}
          add_point(centre + spread * offset, {Cd = green, width = spread * (0.25 + 0.25 * random())})
        end
      end

  all: {type: merge, in: [plants, bushes]}

outputs: {out: all}
