"""Physically based materials, sky images and the shadows of point lights.

Direct light is checked against appendix B of the glTF specification, and light from all round against the
integrals that it stands for.
"""

import numpy as np
import pytest
from pytest import approx
from support.gltf import SQUARE_UVS, Gltf, image_file
from support.pictures import DARK, levels, linear, unit
from support.studio import FRONT, at

BALL = {"type": "sphere", "radius": 0.95}
TO_EYE = np.array([0, -1, 0])
TO_SUN = unit([0.5, -0.7, 0.4])
SUN = [{"type": "sun", "direction": (-TO_SUN).tolist()}]
MATT = {"metallicFactor": 0, "roughnessFactor": 1}


def reflected(normals, diffuse, head_on, roughness):
    """Pi times the BRDF, times the cosine."""
    halfway, alpha = unit(TO_SUN + TO_EYE), roughness**2
    lit, seen, aligned = (
        np.maximum(np.asarray(normals) @ way, 0)[..., None] for way in (TO_SUN, TO_EYE, halfway)
    )
    distribution = alpha**2 / (np.pi * (aligned**2 * (alpha**2 - 1) + 1) ** 2)
    visibility = 0.5 / (
        lit * np.sqrt(alpha**2 + (1 - alpha**2) * seen**2)
        + seen * np.sqrt(alpha**2 + (1 - alpha**2) * lit**2)
    )
    fresnel = head_on + (1 - np.asarray(head_on)) * (1 - TO_EYE @ halfway) ** 5
    return np.pi * lit * ((1 - fresnel) * diffuse / np.pi + fresnel * distribution * visibility)


def metal_or_not(normals, color, metallic, roughness):
    metal, dielectric = reflected(normals, 0, color, roughness), reflected(normals, color, 0.04, roughness)
    return metallic * metal + (1 - metallic) * dielectric


def show_ball(studio, material, **scene):
    """Its picture, and the normal at each of its pixels."""
    studio.make(bodies=[{"shape": BALL, "material": material}], **scene)
    points, seen = studio.points()
    return studio.fetch("frame.png", shadows=0)[seen], unit(points[seen])


def show_square(studio, describe, lights=SUN, sky=DARK, **attributes):
    file = Gltf()
    file.node(mesh=file.square(file.add("materials", describe(file)), **attributes))
    return at(studio.show(file, lights=lights, sky=sky), 0, 0)


@pytest.mark.parametrize("metallic, roughness", [(0, 0.3), (0, 1), (1, 0.4), (1, 0.8)])
def test_a_sun_lights_metal_and_paint_as_the_specification_says(studio, metallic, roughness):
    material = {"color": [0.9, 0.6, 0.3], "metallic": metallic, "roughness": roughness}
    picture, normals = show_ball(studio, material, lights=SUN)
    expected = levels(metal_or_not(normals, linear(material["color"]), metallic, roughness))
    assert expected.max() > 150 and np.abs(picture - expected).max() <= 1.5


def test_a_map_gives_roughness_in_green_and_metal_in_blue(studio):
    def describe(file):
        finish = file.texture([[[9, 204, 255]]])
        surface = {"baseColorFactor": [1, 0.5, 0.2, 1], "roughnessFactor": 0.9}
        return {"pbrMetallicRoughness": {**surface, "metallicRoughnessTexture": finish}}

    expected = metal_or_not(TO_EYE, np.array([1, 0.5, 0.2]), 1, 0.8 * 0.9)
    assert show_square(studio, describe) == approx(levels(expected), abs=1)


def test_specular_and_glossiness(studio):
    surface = {
        "diffuseFactor": [0.2, 0.6, 0.4, 1],
        "specularFactor": [0.5, 0.2, 0.1],
        "glossinessFactor": 0.3,
    }
    seen = show_square(studio, lambda _: {"extensions": {"KHR_materials_pbrSpecularGlossiness": surface}})
    expected = reflected(TO_EYE, np.array([0.2, 0.6, 0.4]) * (1 - 0.5), np.array([0.5, 0.2, 0.1]), 0.7)
    assert seen == approx(levels(expected), abs=1)


@pytest.mark.parametrize(
    "attributes, right, up",
    [
        ({}, [1, 0, 0], [0, 0, 1]),
        ({"TEXCOORD_0": SQUARE_UVS * [-1, 1]}, [-1, 0, 0], [0, 0, 1]),
        ({"TANGENT": [[0, 1, 0, 1]] * 4}, [0, 0, 1], [-1, 0, 0]),
        ({"TANGENT": [[0, 1, 0, -1]] * 4}, [0, 0, 1], [1, 0, 0]),
    ],
    ids=["derived", "mirrored", "given", "left-handed"],
)
def test_a_normal_map_leans_along_the_tangents(studio, attributes, right, up):
    texel = np.array([40, 220, 200])

    def describe(file):
        return {"pbrMetallicRoughness": MATT, "normalTexture": {**file.texture([[texel]]), "scale": 0.5}}

    normal = unit((texel / 127.5 - 1) * [0.5, 0.5, 1] @ np.array([right, up, TO_EYE]))
    expected = levels(metal_or_not(normal, np.ones(3), 0, 1))
    assert show_square(studio, describe, **attributes) == approx(expected, abs=1)


def test_occlusion_dims_the_light_from_all_round_and_no_other(studio):
    def describe(file):
        return {
            "pbrMetallicRoughness": MATT,
            "occlusionTexture": {**file.texture([[[51, 0, 0]]]), "strength": 0.5},
        }

    sky = {**DARK, "ambient": 1, "ambient_color": "#ffffff"}
    assert show_square(studio, describe, [], sky) == approx(levels(0.75 * (1 + 0.5 * (0.2 - 1))), abs=1)
    assert show_square(studio, describe) == approx(levels(metal_or_not(TO_EYE, np.ones(3), 0, 1)), abs=1)


def test_emission_is_its_factor_times_its_map_and_strength(studio):
    def describe(file):
        strength = {"KHR_materials_emissive_strength": {"emissiveStrength": 3}}
        glow = file.texture([[[128, 64, 255]]])
        return {"emissiveFactor": [1, 0.5, 0.1], "emissiveTexture": glow, "extensions": strength}

    expected = linear(np.array([128, 64, 255]) / 255) * [1, 0.5, 0.1] * 3
    assert show_square(studio, describe, []) == approx(levels(expected), abs=1)


def test_a_scenes_material_takes_maps_too(studio):
    texels = {"normal_map": [200, 128, 230], "roughness_map": [0, 153, 0], "emissive_map": [60, 0, 0]}
    material = {key: studio.keep(image_file([[texel]]), ".png") for key, texel in texels.items()}
    cube = {"shape": {"type": "box", "size": [2, 2, 2]}, "material": {**material, "color": [0.5] * 3}}
    studio.make(bodies=[cube], lights=SUN)
    normal = unit((np.array(texels["normal_map"]) / 127.5 - 1) @ [[1, 0, 0], [0, 0, 1], TO_EYE])
    expected = metal_or_not(normal, linear([0.5] * 3), 0, 0.6) + linear([60 / 255, 0, 0])
    assert at(studio.fetch("frame.png", shadows=0), 0, 0) == approx(levels(expected), abs=1)


def test_the_two_kinds_of_material_do_not_mix(studio):
    refusal = studio.make(status=400, materials={"odd": {"metallic": 1, "shininess": 9}})
    assert 'takes no "shininess"' in refusal["detail"]


def hdr_sky(light_toward):
    """A Radiance file of a function of direction, with +X in the middle and -Y to its right."""
    polar, across = np.meshgrid((np.arange(32) + 0.5) * np.pi / 32, (np.arange(64) + 0.5) / 64, indexing="ij")
    azimuth = (0.5 - across) * 2 * np.pi
    light = light_toward(
        np.dstack([np.sin(polar) * np.cos(azimuth), np.sin(polar) * np.sin(azimuth), np.cos(polar)])
    )
    exponents = np.frexp(light.max(-1, keepdims=True))[1]
    pixels = np.dstack([np.minimum(np.round(light * 2.0 ** (8 - exponents)), 255), exponents + 128])
    return b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 32 +X 64\n" + pixels.astype(np.uint8).tobytes()


@pytest.mark.parametrize("metallic, roughness", [(0, 0.2), (1, 0.2), (1, 1)])
def test_a_white_ball_vanishes_under_an_even_sky(studio, metallic, roughness):
    sky = {"image": studio.keep(hdr_sky(lambda ways: ways * 0 + 8), ".hdr"), "strength": 1 / 16}
    material = {"color": "#ffffff", "metallic": metallic, "roughness": roughness}
    studio.make(bodies=[{"shape": BALL, "material": material}], lights=[], sky=sky)
    assert studio.fetch("frame.png") == approx(levels(0.5), abs=1.5)


@pytest.mark.parametrize("yaw_deg, turn", [(0, np.eye(3)), (90, [[0, -1, 0], [1, 0, 0], [0, 0, 1]])])
def test_a_sky_image_is_mirrored_and_gives_its_irradiance(studio, yaw_deg, turn):
    sky = {"image": studio.keep(hdr_sky(lambda ways: 0.5 + 0.3 * ways), ".hdr"), "yaw_deg": yaw_deg}
    mirror, normals = show_ball(
        studio, {"color": "#ffffff", "metallic": 1, "roughness": 0}, lights=[], sky=sky
    )
    rays = 2 * (normals @ TO_EYE)[:, None] * normals - TO_EYE
    assert mirror == approx(levels(0.5 + 0.3 * rays @ turn), abs=4)
    assert studio.fetch("frame.png")[32, 0] == approx(levels(0.5 - 0.3 * TO_EYE @ turn), abs=2)
    # The cosine-weighted mean of a direction over a hemisphere is two thirds of its normal.
    matt, normals = show_ball(studio, {"color": "#ffffff", "specular": 0}, lights=[], sky=sky)
    assert matt == approx(levels(0.5 + 0.2 * normals @ turn), abs=3)


@pytest.mark.parametrize("way", [*np.eye(3), *-np.eye(3), unit([1, 1, 1]), unit([-1, 0, -1])], ids=str)
def test_a_point_light_casts_shadows_every_way_if_asked(studio, way):
    """From the lamp, a ball of radius 0.3 at 1 m hides a cone, which meets a wall at 3 m."""
    side = unit(np.cross(way, [0.3, 0.5, 0.7]))
    turn = unit([*np.cross([0, 0, 1], -way), 1 - way[2]]) if way[2] < 1 else [1, 0, 0, 0]
    wall = {"shape": {"type": "plane"}, "position": list(3 * way), "rotation": list(map(float, turn))}
    bodies = [
        {**wall, "color": "#ffffff"},
        {"shape": {"type": "sphere", "radius": 0.3}, "position": list(way)},
    ]
    view = {**FRONT, "eye": list(2 * way), "target": list(3 * way), "up": list(side), "ortho_height": 3}
    lamp = {"type": "point", "position": [0, 0, 0], "intensity": 8}
    studio.make(view, bodies=bodies, lights=[lamp])
    unshadowed = studio.fetch("frame.png")
    studio.make(view, bodies=bodies, lights=[{**lamp, "shadows": True}])
    picture = studio.fetch("frame.png")
    beyond_edge = np.linalg.norm(studio.points()[0] - 3 * way, axis=-1) - 3 * np.tan(np.arcsin(0.3))
    assert unshadowed.min() > 100 and (picture[beyond_edge < -0.06] == 0).all()
    assert (picture == unshadowed)[beyond_edge > 0.06].all()
