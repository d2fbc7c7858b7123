"""What OpenUSD makes of a stage, in plush's terms: world space, metres, Y up, counter-clockwise faces."""

import json
import os
import subprocess
import tempfile
import unittest
from dataclasses import dataclass, field
from pathlib import Path

try:
    import numpy as np
    from pxr import Gf, Usd, UsdGeom, UsdSkel, Vt
except ImportError:
    raise unittest.SkipTest("OpenUSD's Python module, or numpy, is not installed") from None

PROJECT = Path(__file__).resolve().parents[2]
PLUSH = os.environ.get("PLUSH", str(PROJECT / "build/plush"))
SHARED = Path(os.environ.get("PLUSH_SHARED", PROJECT.parent / "shared"))
DOMAINS = {"constant": "part", "uniform": "face", "varying": "point", "vertex": "point", "faceVarying": "corner"}


@dataclass
class Shape:
    points: np.ndarray
    counts: np.ndarray
    corners: np.ndarray
    primvars: dict[str, np.ndarray] = field(default_factory=dict)


def array(prim: Usd.Prim, name: str, time: float) -> np.ndarray:
    attribute = prim.GetAttribute(name)
    value = attribute.Get(time) if attribute else None
    return np.array([] if value is None else value)


def to_ours(stage: Usd.Stage) -> np.ndarray:
    turn = Gf.Rotation(Gf.Vec3d(1, 0, 0), -90 if UsdGeom.GetStageUpAxis(stage) == "Z" else 0)
    return np.array(Gf.Matrix4d().SetRotate(turn) * Gf.Matrix4d().SetScale(UsdGeom.GetStageMetersPerUnit(stage)))


def world_of(prim: Usd.Prim, time: float) -> np.ndarray:
    return np.array(UsdGeom.XformCache(time).GetLocalToWorldTransform(prim)) @ to_ours(prim.GetStage())


def deformed(prim: Usd.Prim, time: float) -> tuple[np.ndarray, np.ndarray]:
    """The points after UsdSkel, and the transform of the space that they are then in."""
    points = Vt.Vec3fArray.FromNumpy(array(prim, "points", time).reshape(-1, 3).astype(np.float32))
    root, skeleton = UsdSkel.Root.Find(prim), UsdSkel.BindingAPI(prim).GetInheritedSkeleton()
    if not root or not skeleton:
        return np.array(points), world_of(prim, time)
    cache = UsdSkel.Cache()
    cache.Populate(root, Usd.TraverseInstanceProxies())
    skinning, pose = cache.GetSkinningQuery(prim), cache.GetSkelQuery(skeleton)
    if skinning and skinning.HasBlendShapes() and pose.GetAnimQuery():
        animation, shapes = pose.GetAnimQuery(), UsdSkel.BlendShapeQuery(UsdSkel.BindingAPI(prim))
        named = dict(zip(animation.GetBlendShapeOrder(), animation.ComputeBlendShapeWeights(time)))
        weights = shapes.ComputeSubShapeWeights([named.get(name, 0) for name in skinning.GetBlendShapeOrder()])
        indices, offsets = shapes.ComputeBlendShapePointIndices(), shapes.ComputeSubShapePointOffsets()
        shapes.ComputeDeformedPoints(*weights, indices, offsets, points)
    if not skinning or not skinning.HasJointInfluences():
        return np.array(points), world_of(prim, time)
    if skinning.IsRigidlyDeformed():
        rigid = skinning.ComputeSkinnedTransform(pose.ComputeSkinningTransforms(time), time)
        return np.array(points), np.array(rigid) @ world_of(skeleton.GetPrim(), time)
    skinning.ComputeSkinnedPoints(pose.ComputeSkinningTransforms(time), points, time)
    return np.array(points), world_of(skeleton.GetPrim(), time)


def flipped_order(counts: np.ndarray) -> np.ndarray:
    """Each face's corners the other way round, from the same first one."""
    first, size = np.repeat(np.cumsum(counts) - counts, counts), np.repeat(counts, counts)
    return first + (first - np.arange(len(first))) % size


def primvars_of(prim: Usd.Prim, time: float, shape: Shape, order: np.ndarray, world: np.ndarray) -> None:
    """Adds those that fit their elements. Of directions only the normals are taken, and only if nothing is skinned."""
    sizes = {"face": len(shape.counts), "point": len(shape.points), "corner": len(shape.corners) or len(shape.points)}
    found = {"normals": (prim.GetAttribute("normals").Get(time), UsdGeom.PointBased(prim).GetNormalsInterpolation())}
    if prim.IsA(UsdGeom.Points):
        found["id"] = UsdGeom.Points(prim).GetIdsAttr().Get(time), "vertex"
    for primvar in UsdGeom.PrimvarsAPI(prim).FindPrimvarsWithInheritance():
        name = primvar.GetPrimvarName()
        if name == "normals" or primvar.GetTypeName().role not in ("Point", "Vector", "Normal"):
            found[name] = primvar.ComputeFlattened(time), primvar.GetInterpolation()
    for name, (value, interpolation) in found.items():
        if value is None or name.startswith("skel:") or name == "widths":
            continue
        items, domain = np.array(value), DOMAINS[interpolation]
        items = items if hasattr(value, "_isVtArray") else items[None]
        if not len(items) or len(items) != sizes.get(domain, len(items)) or items.dtype == object:
            continue
        if name == "normals":
            if UsdSkel.Root.Find(prim):
                continue
            items = items @ np.linalg.inv(world[:3, :3]).T
            items /= np.maximum(np.linalg.norm(items, axis=1, keepdims=True), 1e-30)
        shape.primvars[name] = items[order] if domain == "corner" and len(order) else items


def shape_of(prim: Usd.Prim, time: float, world: np.ndarray | None = None) -> Shape:
    points, own_world = deformed(prim, time)
    world = own_world if world is None else world
    counts = np.concatenate([array(prim, name, time) for name in ("faceVertexCounts", "curveVertexCounts")]).astype(int)
    corners = array(prim, "faceVertexIndices", time).astype(int)
    if prim.GetTypeName() == "TetMesh":
        corners = array(prim, "tetVertexIndices", time).astype(int).ravel()
        counts = np.full(len(corners) // 4, 4)
    order = np.arange(len(corners))
    if len(corners) and (prim.GetAttribute("orientation").Get() == "leftHanded") != (np.linalg.det(world) < 0):
        order = flipped_order(counts)
    shape = Shape(points.reshape(-1, 3) @ world[:3, :3] + world[3, :3], counts, corners[order])
    primvars_of(prim, time, shape, order, world)
    return shape


def instances_of(prim: Usd.Prim, time: float) -> dict[str, Shape]:
    instancer, stage, shapes = UsdGeom.PointInstancer(prim), prim.GetStage(), {}
    places = instancer.ComputeInstanceTransformsAtTime(time, time)
    indices = array(prim, "protoIndices", time)[
        np.array(instancer.ComputeMaskAtTime(time), bool) if instancer.ComputeMaskAtTime(time) else slice(None)
    ]
    for index, path in enumerate(instancer.GetPrototypesRel().GetTargets()):
        root = stage.GetPrimAtPath(path)
        for member in Usd.PrimRange(root, Usd.TraverseInstanceProxies(Usd.PrimIsActive)):
            if not member.IsA(UsdGeom.PointBased):
                continue
            within = world_of(member, time) @ np.linalg.inv(world_of(root, time))
            copies = [
                shape_of(member, time, within @ np.array(places[int(i)]) @ world_of(prim, time))
                for i in np.flatnonzero(indices == index)
            ]
            name = f"{prim.GetPath()}/instances/{member.GetPath().MakeRelativePath(path.GetParentPath())}"
            shapes[name] = Shape(
                np.concatenate([copy.points for copy in copies]),
                np.concatenate([copy.counts for copy in copies]),
                np.concatenate([copy.corners + i * len(copy.points) for i, copy in enumerate(copies)]),
            )
    return shapes


def snapshot(stage: Usd.Stage, time: float) -> dict[str, Shape]:
    """Every prim that has points, by its path."""
    shapes = {}
    prims = iter(stage.Traverse(Usd.TraverseInstanceProxies()))
    for prim in prims:
        if prim.IsA(UsdGeom.PointInstancer):
            shapes |= instances_of(prim, time)
            prims.PruneChildren()
        elif prim.IsA(UsdGeom.PointBased) and not prim.IsA(UsdGeom.NurbsPatch):
            shapes[str(prim.GetPath())] = shape_of(prim, time)
    return shapes


class UsdCase(unittest.TestCase):
    """Runs plush in a folder of the test's own."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def shared(self, name: str) -> Path:
        if not (SHARED / name).exists():
            self.skipTest(f"{SHARED / name} is absent")
        return SHARED / name

    def plush(self, *arguments: object) -> str:
        call = [PLUSH, *map(str, arguments), "--out", "out", "--cache", "cache"]
        done = subprocess.run(call, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr

    def run_graph(self, **graph: object) -> None:
        (self.folder / "graph.yaml").write_text(json.dumps({"plush": 1} | graph))
        self.plush("run", "graph.yaml", "--threads", 1, "--quiet")

    def open_result(self, name: str) -> Usd.Stage:
        stage = Usd.Stage.Open(str(self.folder / "out" / name))
        stage.Reload()
        self.assertEqual([str(error) for error in stage.GetCompositionErrors()], [])
        return stage

    def read_at(self, path: Path, frames: list[float], **read: object) -> list[dict[str, Shape]]:
        """What plush reads on each of the frames, by way of flat files that it writes."""
        nodes = {}
        for i, frame in enumerate(frames):
            nodes[f"read{i}"] = {"type": "read", "file": str(path), "time": frame} | read
            nodes[f"write{i}"] = {"type": "write", "in": f"read{i}", "file": f"flat{i}.usdc"}
        self.run_graph(nodes=nodes)
        return [snapshot(self.open_result(f"flat{i}.usdc"), 1) for i in range(len(frames))]

    def assert_same(
        self, ours: dict[str, Shape], theirs: dict[str, Shape], shift: float = 0, solids: bool = False
    ) -> None:
        """With `solids`, we may have more: the meshes of cubes, spheres and the like."""
        self.assertEqual(sorted(ours.keys() & theirs.keys() if solids else ours), sorted(theirs))
        for path, expected in theirs.items():
            actual, size = ours[path], np.abs(expected.points).max(initial=0) + abs(shift)
            np.testing.assert_allclose(actual.points, expected.points + shift, rtol=0, atol=2e-5 * size, err_msg=path)
            np.testing.assert_array_equal(actual.counts, expected.counts, path)
            np.testing.assert_array_equal(actual.corners, expected.corners, path)
            for name, items in expected.primvars.items():
                self.assertIn(name, actual.primvars, path)
                if items.dtype.kind in "US":
                    np.testing.assert_array_equal(actual.primvars[name], items, f"{path} {name}")
                elif name != "normals" or not shift:
                    np.testing.assert_allclose(
                        actual.primvars[name].ravel(),
                        items.ravel().astype(float),
                        rtol=1e-5,
                        atol=1e-5,
                        err_msg=f"{path} {name}",
                    )
