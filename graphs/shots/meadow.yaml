plush: 1
template: {name: meadow, version: 1, doc: Tufts of grass and daisies round the origin.}
params:
  size: {type: float, default: 9, min: 0, unit: m, doc: From side to side.}
  tufts: {type: int, default: 1500, min: 0, doc: How many. One in five has a daisy.}

nodes:
  lawn: {type: grid, size: [$size, $size], rows: 2, columns: 2}
  spots: {type: scatter, in: lawn, count: $tufts}
  plants:
    type: wrangle
    in: spots
    code: |
      local UP = vec(0, 1, 0)
      local function outwards(degrees) return rotate({1, 0, 0}, UP, degrees) end
      local function blade(height, lean, width)
        local green = mix(vec(0.16, 0.34, 0.04), {0.42, 0.55, 0.1}, random())
        local tip = P + height * (UP + lean)
        add_curve({P, P + height * (0.5 * UP + 0.3 * lean), tip}, {Cd = green}, {width = {width, width, 0.001}})
        return tip
      end

      into("/meadow/grass")
      for _ = 1, 9 do blade(0.025 + 0.05 * random(), 0.8 * random() * outwards(360 * random()), 0.005) end
      if index % 5 == 0 then
        local heart, tilt = blade(0.07 + 0.06 * random(), 0.2 * outwards(360 * random()), 0.003), 30 + 30 * random()
        into("/meadow/daisies")
        for petal = 1, 10 do
          local function at(turn, radius) return heart + radius * rotate(outwards(36 * petal + turn), {0.5, 0, 1}, tilt) end
          add_face({heart, at(-16, 0.019), at(-6, 0.026), at(6, 0.026), at(16, 0.019)}, {Cd = vec(1)})
        end
        into("/meadow/hearts")
        add_point(heart, {Cd = vec(1, 0.6, 0.03), width = 0.015})
      end
      remove()

outputs: {out: plants}
