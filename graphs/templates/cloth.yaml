plush: 1
template:
  name: cloth
  version: 1
  doc: Remeshes garments, simulates them on a body, wraps the render meshes onto them and lifts those off the skin.
inputs:
  sim: {type: mesh, doc: 'The thin garments in the bind pose, with their flat panels in `st` and pins in `pin`.'}
  render: {type: geometry, optional: true, doc: The thick garments in the bind pose.}
  collider: {type: mesh, doc: 'The body, free of intersections, and any props.'}
  skin: {type: mesh, optional: true, doc: 'What pins ride on, and what must never show through the cloth.'}
  wind_field: {type: volume, optional: true, doc: Velocities that add to the wind.}
params:
  edge: {default: 0.0, min: 0, unit: m, doc: The length of simulated edges. 0 keeps the number of points.}
  wind: {type: vec3, default: [0, 0, 0], unit: m/s, doc: The air's mean velocity.}
  gust: {default: 0.5, min: 0, doc: 'How far the wind strays, as a share of its speed.'}
nodes:
  pre: {type: slot, in: input.sim, collider: input.collider, doc: The garments as they arrive.}
  remesh: {type: remesh, in: pre, edge: $edge, open: true}
  prepared: {type: slot, in: remesh, collider: input.collider, doc: Paint pins and fabric on the simulated points here.}
  body: {type: fallback, in: [input.skin, input.collider]}
  solve:
    type: cloth_solve
    in: prepared
    collider: input.collider
    attach: body
    wind_field: input.wind_field
    wind: $wind
    gust: $gust
    doll_size: 0.35
    pin_give: 0.001
    whip_damping: 12
    still_air: true
    # The body shelters most of a garment.
    drag: 0.3
    lift: 0.15
    open: true
  post:
    type: slot
    in: solve
    rest: prepared
    collider: input.collider
    skin: input.skin
    keeps: [topology]
    doc: Fixes that need no new simulation.
  # Only a little: in a crease, a long push would stretch the cloth.
  lift:
    type: push_out
    in: post
    skin: input.skin
    limit: 2
    stretch_error: 0.04
    softness: 1
    keep_apart: true
    cache: true
    open: true
  wrap: {type: wrap, in: input.render, onto: lift, rest: prepared, open: true}
  lift_render: {type: push_out, in: wrap, skin: input.skin, cache: true, open: true}
outputs: {solved: lift, render: lift_render}
