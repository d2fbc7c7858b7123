"""plush and OpenUSD agree on seeded random stages: composition, value clips, transforms and skinning.

PLUSH_LONG=1 tries twenty times as many, but no more compositions: about one in seventy of those reaches a class by two
routes or refers into an instance, where the two are known to differ (docs/formats.md)."""

import os
import random
import unittest

from usd_oracle import UsdCase, snapshot

from pxr import Gf, Sdf, Usd, UsdGeom, UsdSkel, UsdUtils, Vt

SCALE = 20 if os.environ.get("PLUSH_LONG") else 1
ROOTS, CLASSES, CHILDREN = "ABC", "KL", "xy"


def new_layer(path):
    layer = Sdf.Layer.CreateNew(str(path))
    layer.pseudoRoot.SetInfo("metersPerUnit", 1.0)
    return layer


def put_points(rng, spec, times):
    points = spec.attributes.get("points") or Sdf.AttributeSpec(spec, "points", Sdf.ValueTypeNames.Point3fArray)
    for time in times:
        spec.layer.SetTimeSample(points.path, time, Vt.Vec3fArray([(rng.random(), rng.random(), 1)]))
    if not times:
        points.default = Vt.Vec3fArray([(rng.random(), rng.random(), 1)])


def some_offset(rng):
    return Sdf.LayerOffset(rng.choice([0, 0, 2, -3]), rng.choice([1, 1, 2, 0.5]))


class Composition:
    """Layers whose arcs lead only to later layers and later roots, so that there are few cycles.

    There is one specializes arc at most, outside any variant: the order of several is a known difference."""

    def __init__(self, rng, folder):
        self.rng, self.specialized = rng, False
        self.layers = [new_layer(folder / f"layer{i}.{rng.choice(['usda', 'usdc'])}") for i in range(5)]
        for i, layer in enumerate(self.layers):
            layer.timeCodesPerSecond = rng.choice([24, 24, 48, 12]) if i else 24
            layer.defaultPrim = "B"
            if i in (0, 2):
                layer.subLayerPaths.append(self.asset(i + 1))
                layer.subLayerOffsets[0] = some_offset(rng)
            for root in ROOTS + CLASSES:
                if i in (0, 2, 4) or rng.random() < 0.6:
                    self.fill(Sdf.CreatePrimInLayer(layer, f"/{root}"), i, root, 0)
            layer.Save()

    def asset(self, index):
        return "./" + os.path.basename(self.layers[index].identifier)

    def add_arc(self, spec, index, root):
        rng = self.rng
        kind = rng.choice(["referenceList", "referenceList", "payloadList", "inheritPathList", "specializesList"])
        if kind == "specializesList":
            if self.specialized or spec.path.ContainsPrimVariantSelection():
                return
            self.specialized = True
        later = [name for name in (CLASSES if kind in ("inheritPathList", "specializesList") else ROOTS) if name > root]
        stacks = [i for i in (2, 4) if i > index and root in ROOTS]
        item = f"/{rng.choice(later)}" if later else None
        if kind in ("referenceList", "payloadList"):
            make = Sdf.Reference if kind == "referenceList" else Sdf.Payload
            if stacks and (not item or rng.random() < 0.7):
                item = make(
                    self.asset(rng.choice(stacks)), rng.choice(["", f"/{rng.choice(ROOTS)}", "/C/x"]), some_offset(rng)
                )
            elif item:
                item = make("", item + rng.choice(["", "", "/x"]), some_offset(rng))
        if item:
            edits = getattr(spec, kind)
            items = rng.choice([edits.prependedItems] * 3 + [edits.appendedItems, edits.deletedItems])
            if item not in items:
                items.append(item)

    def fill(self, spec, index, root, depth):
        rng, in_variant = self.rng, spec.path.IsPrimVariantSelectionPath()
        if not in_variant and rng.random() < 0.85:
            spec.specifier, spec.typeName = Sdf.SpecifierDef, "Points"
        if rng.random() < 0.35:
            put_points(rng, spec, rng.choice([[], [0, 10]]))
        for _ in range(rng.choice([0, 0, 0, 1, 1, 2] if not depth else [0] * 5 + [1])):
            self.add_arc(spec, index, root)
        if rng.random() < 0.25:
            spec.variantSelections[rng.choice("uv")] = rng.choice("pq")
        if not in_variant and rng.random() < 0.1:
            spec.SetInfo(*rng.choice([("instanceable", True), ("instanceable", True), ("active", not depth)]))
        if depth < 2 and not in_variant and rng.random() < 0.25:
            variants = Sdf.VariantSetSpec(spec, rng.choice("uv"))
            spec.variantSetNameList.prependedItems.append(variants.name)
            for name in "pq":
                self.fill(Sdf.VariantSpec(variants, name).primSpec, index, root, depth)
        for name in CHILDREN if depth < 1 else "":
            if rng.random() < 0.6:
                self.fill(Sdf.PrimSpec(spec, name, Sdf.SpecifierOver), index, root, depth + 1)


def make_composition(rng, folder):
    return Composition(rng, folder).layers[0].identifier


def make_clips(rng, folder):
    count, templated = rng.randint(1, 4), rng.random() < 0.25
    for i in range(count):
        clip = new_layer(folder / f"clip.{3 * i:03}.usdc")
        spec = Sdf.CreatePrimInLayer(clip, "/Model/dots")
        if not i or rng.random() < 0.85:
            put_points(rng, spec, rng.sample(range(12), rng.randint(1, 4)))
        clip.Save()
    stage = Usd.Stage.Open(new_layer(folder / "asset.usda"))
    UsdGeom.Points.Define(stage, "/A/dots")
    clips = Usd.ClipsAPI(stage.GetPrimAtPath("/A"))
    clips.SetClipPrimPath("/Model")
    if templated:
        clips.SetClipTemplateAssetPath("./clip.###.usdc")
        clips.SetClipTemplateStartTime(0)
        clips.SetClipTemplateEndTime(3 * count - 3)
        clips.SetClipTemplateStride(3)
    else:
        clips.SetClipAssetPaths([f"./clip.{3 * i:03}.usdc" for i in range(count)])
        clips.SetClipActive(
            [(time, rng.randrange(count) if time else 0) for time in [0] + rng.sample(range(1, 10), count)]
        )
        if rng.random() < 0.7:
            knots = sorted(rng.sample(range(11), 3))
            clips.SetClipTimes([(time, rng.randrange(12)) for time in sorted(knots + knots[1 : rng.randint(1, 2)])])
    stage.GetRootLayer().Save()
    root = new_layer(folder / rng.choice(["root.usda", "root.usdc"]))
    # No clip may start before time 0, where OpenUSD can bracket a sample that it does not list.
    offset = Sdf.LayerOffset(rng.choice([0, 0, 2, 1]), rng.choice([1, 1, 2, 0.5]))
    Sdf.PrimSpec(root, "B", Sdf.SpecifierDef).referenceList.Add(Sdf.Reference("./asset.usda", "/A", offset))
    root.Save()
    return root.identifier


def some_turn(rng):
    return Gf.Rotation(Gf.Vec3d(rng.random(), rng.random() - 0.5, 0.3), rng.uniform(-170, 170))


def some_matrix(rng):
    return Gf.Matrix4d().SetTransform(some_turn(rng), Gf.Vec3d(rng.random(), rng.random(), rng.random()))


def add_ops(rng, prim):
    signs = [rng.choice([-1, 1, 1]) for _ in range(3)]  # A scale that changed sign would pass through flat.

    def vector():
        return Gf.Vec3f(*(sign * rng.uniform(0.5, 2) for sign in signs))

    values = {
        "Translate": vector,
        "Scale": vector,
        "Transform": lambda: some_matrix(rng),
        "Orient": lambda: Gf.Quatf(some_turn(rng).GetQuat()),
    }
    values |= {f"Rotate{axes}": lambda: vector() * 60 for axes in ("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")}
    values |= {
        f"{verb}{axis}": lambda: rng.uniform(0.5, 3) for verb in ("Rotate", "Translate", "Scale") for axis in "XYZ"
    }
    for kind in rng.sample(sorted(values), 3):
        op = getattr(prim, f"Add{kind}Op")(opSuffix="own")
        for time in rng.choice([[Usd.TimeCode.Default()], [0, 10]]):
            op.Set(values[kind](), time)
        if kind in ("Translate", "RotateZXY", "Orient") and rng.random() < 0.5:
            prim.AddRotateYOp(opSuffix=kind).Set(30)
            getattr(prim, f"Add{kind}Op")(opSuffix="own", isInverseOp=True)
    prim.SetResetXformStack(rng.random() < 0.1)


def add_mesh(rng, stage, path):
    mesh = UsdGeom.Mesh.Define(stage, path)
    mesh.CreatePointsAttr([(rng.random(), rng.random(), rng.random()) for _ in range(5)])
    mesh.CreateFaceVertexCountsAttr([4, 3])
    mesh.CreateFaceVertexIndicesAttr([0, 1, 2, 3, 3, 2, 4])
    mesh.CreateOrientationAttr(rng.choice(["leftHanded", "rightHanded"]))
    st = UsdGeom.PrimvarsAPI(mesh).CreatePrimvar("st", Sdf.ValueTypeNames.TexCoord2fArray, "faceVarying")
    st.Set([(0, 0), (1, 0), (0, 1)])
    st.SetIndices([rng.randrange(3) for _ in range(7)])
    return mesh


def new_stage(rng, folder):
    stage = Usd.Stage.CreateNew(str(folder / rng.choice(["stage.usda", "stage.usdc"])))
    UsdGeom.SetStageUpAxis(stage, rng.choice("YZ"))
    UsdGeom.SetStageMetersPerUnit(stage, rng.choice([1, 0.01, 0.3048]))
    return stage


def make_transforms(rng, folder):
    stage = new_stage(rng, folder)
    add_ops(rng, UsdGeom.Xform.Define(stage, "/A"))
    add_ops(rng, add_mesh(rng, stage, "/A/B/mesh"))
    add_ops(rng, add_mesh(rng, stage, "/Library/Prop/mesh"))
    copy = UsdGeom.Xform.Define(stage, "/A/copy")
    copy.GetPrim().GetReferences().AddInternalReference("/Library/Prop")
    copy.GetPrim().SetInstanceable(True)
    stage.Save()
    return stage.GetRootLayer().identifier


def add_blend_shapes(rng, stage, binding, animation):
    def offsets(count):
        return [(rng.random(), rng.random(), 0) for _ in range(count)]

    for name, indices in (("smile", []), ("blink", [4, 1])):
        shape = UsdSkel.BlendShape.Define(stage, binding.GetPath().AppendChild(name))
        shape.CreateOffsetsAttr(offsets(len(indices) or 5))
        shape.CreatePointIndicesAttr(indices)
        for i, weight in enumerate(rng.sample([-0.5, 0.3, 0.6], rng.randint(0, 2))):
            between = shape.CreateInbetween(f"between{i}")
            between.SetWeight(weight)
            between.SetOffsets(offsets(len(indices) or 5))
        binding.CreateBlendShapeTargetsRel().AddTarget(shape.GetPath())
    binding.CreateBlendShapesAttr(["smile", "blink"])
    animation.CreateBlendShapesAttr(["blink", "unused", "smile"])
    for time in (0, 10):
        animation.CreateBlendShapeWeightsAttr().Set([rng.uniform(-1, 1.5) for _ in range(3)], time)


def make_skinning(rng, folder):
    stage, joints = new_stage(rng, folder), ["hip", "hip/knee", "hip/knee/gap/toe", "hip/tail"]
    root, skeleton = UsdSkel.Root.Define(stage, "/A"), UsdSkel.Skeleton.Define(stage, "/A/skeleton")
    add_ops(rng, root)
    add_ops(rng, skeleton)
    skeleton.CreateJointsAttr(joints)
    skeleton.CreateBindTransformsAttr([some_matrix(rng) for _ in joints])
    skeleton.CreateRestTransformsAttr([some_matrix(rng) for _ in joints])
    animation, moved = UsdSkel.Animation.Define(stage, "/A/animation"), rng.sample(joints, rng.randint(2, 4))
    animation.CreateJointsAttr(moved)
    for time in (0, 10):
        animation.SetTransforms(Vt.Matrix4dArray([some_matrix(rng) for _ in moved]), time)
    UsdSkel.BindingAPI.Apply(rng.choice([root, skeleton]).GetPrim()).CreateAnimationSourceRel().AddTarget(
        "/A/animation"
    )

    mesh = add_mesh(rng, stage, "/A/mesh")
    add_ops(rng, mesh)
    binding, rigid, influences = UsdSkel.BindingAPI.Apply(mesh.GetPrim()), rng.random() < 0.2, rng.randint(1, 9)
    UsdSkel.BindingAPI.Apply(rng.choice([root, mesh]).GetPrim()).CreateSkeletonRel().AddTarget("/A/skeleton")
    if rng.random() < 0.5:
        binding.CreateJointsAttr(rng.sample(joints, 3))
    count = influences * (1 if rigid else 5)
    weights = Vt.FloatArray([rng.random() for _ in range(count)])
    UsdSkel.NormalizeWeights(weights, influences)
    binding.CreateJointIndicesPrimvar(rigid, influences).Set([rng.randrange(3) for _ in range(count)])
    binding.CreateJointWeightsPrimvar(rigid, influences).Set(weights)
    binding.CreateGeomBindTransformAttr(some_matrix(rng))
    binding.CreateSkinningMethodAttr(rng.choice(["classicLinear", "dualQuaternion"]))
    if rng.random() < 0.6:
        add_blend_shapes(rng, stage, binding, animation)
    stage.Save()
    return stage.GetRootLayer().identifier


class RandomStages(UsdCase):
    def compare(self, make, count, times, write_back=True):
        compared, self.hush = 0, UsdUtils.CoalescingDiagnosticDelegate()
        for seed in range(count):
            (self.folder / str(seed)).mkdir()
            path = make(random.Random(seed), self.folder / str(seed))
            stage = Usd.Stage.Open(path)
            if stage.GetCompositionErrors():
                continue
            compared += 1
            with self.subTest(seed=seed):
                for time, ours in zip(times, self.read_at(path, times, allow_missing=True)):
                    self.assert_same(ours, snapshot(stage, time))
                if write_back:
                    self.write_back(stage, f"over{seed}.usda")
        self.assertGreater(compared, count / 2)

    def write_back(self, stage, name):
        path = stage.GetRootLayer().identifier
        self.run_graph(
            frames="3-4",
            nodes={
                "read": {"type": "read", "file": path},
                "move": {"type": "transform", "in": "read", "translate": [0.5] * 3},
                "write": {"type": "write", "in": "move", "file": name, "over": path},
            },
        )
        self.assert_same(snapshot(self.open_result(name), 4), snapshot(stage, 4), 0.5)

    def tearDown(self):
        del self.hush

    def test_composition(self):
        self.compare(make_composition, 120, [3], write_back=False)

    def test_clips(self):
        self.compare(make_clips, 20 * SCALE, [-4, 0.25, 1, 1.5, 2, 3.25, 5, 6.5, 8.75, 30])

    def test_transforms(self):
        self.compare(make_transforms, 15 * SCALE, [0, 3.5])

    def test_skinning(self):
        self.compare(make_skinning, 20 * SCALE, [0, 3.5])


if __name__ == "__main__":
    unittest.main()
