"""Writes a tetrahedron in the mesh formats that assimp reads."""

import io
import zipfile

CORNERS = [(0, 0, 0), (1, 0, 0), (0, 2, 0), (0, 0, 3)]
FACES = [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]
PLY_HEADER = (
    "ply\nformat %s 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
    "element face 4\nproperty list uchar int vertex_indices\nend_header\n"
)


def text_stl(corners=CORNERS):
    loops = ("".join("vertex %g %g %g\n" % corners[index] for index in face) for face in FACES)
    facets = "".join(f"facet normal 0 0 0\nouter loop\n{loop}endloop\nendfacet\n" for loop in loops)
    return f"solid a\n{facets}endsolid a\n"


def text_ply(corners=CORNERS):
    rows = ["%g %g %g\n" % corner for corner in corners] + ["3 %d %d %d\n" % face for face in FACES]
    return PLY_HEADER % "ascii" + "".join(rows)


def collada(asset, node='<instance_geometry url="#g"/>', corners=CORNERS):
    numbers = " ".join(str(number) for corner in corners for number in corner)
    return f"""<?xml version="1.0"?>
    <COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1"><asset>{asset}</asset>
    <library_geometries><geometry id="g"><mesh>
      <source id="p"><float_array id="a" count="12">{numbers}</float_array>
        <technique_common><accessor source="#a" count="4" stride="3">
          <param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
        </accessor></technique_common></source>
      <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
      <triangles count="4"><input semantic="VERTEX" source="#v" offset="0"/>
        <p>0 2 1 0 1 3 0 3 2 1 2 3</p></triangles>
    </mesh></geometry></library_geometries>
    <library_visual_scenes>
      <visual_scene id="s"><node id="n">{node}</node></visual_scene>
    </library_visual_scenes>
    <scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


def three_mf(unit, corners=CORNERS):
    vertices = "".join('<vertex x="%g" y="%g" z="%g"/>' % corner for corner in corners)
    triangles = "".join('<triangle v1="%d" v2="%d" v3="%d"/>' % face for face in FACES)
    schemas = "http://schemas.microsoft.com/3dmanufacturing"
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "_rels/.rels",
            '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
            f'<Relationship Target="/3D/3dmodel.model" Id="r" Type="{schemas}/2013/01/3dmodel"/>'
            "</Relationships>",
        )
        archive.writestr(
            "3D/3dmodel.model",
            f'<?xml version="1.0"?><model {unit} xmlns="{schemas}/core/2015/02"><resources>'
            f'<object id="1" type="model"><mesh><vertices>{vertices}</vertices>'
            f"<triangles>{triangles}</triangles></mesh></object></resources>"
            '<build><item objectid="1"/></build></model>',
        )
    return stream.getvalue()


def fbx(centimetres, up_axis, placement="", corners=CORNERS):
    numbers = ",".join(str(number) for corner in corners for number in corner)
    indices = ",".join(f"{a},{b},{~c}" for a, b, c in FACES)
    return f"""; FBX 7.4.0 project file
FBXHeaderExtension: {{
    FBXVersion: 7400
}}
GlobalSettings: {{
    Properties70: {{
        P: "UpAxis", "int", "Integer", "",{up_axis}
        P: "UnitScaleFactor", "double", "Number", "",{centimetres}
    }}
}}
Objects: {{
    Geometry: 1, "Geometry::g", "Mesh" {{
        Vertices: *12 {{
            a: {numbers}
        }}
        PolygonVertexIndex: *12 {{
            a: {indices}
        }}
    }}
    Model: 2, "Model::m", "Mesh" {{
        Version: 232
        Properties70: {{
            {placement}
        }}
    }}
}}
Connections: {{
    C: "OO",2,0
    C: "OO",1,2
}}
"""
