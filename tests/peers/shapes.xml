<!-- Each kind of geom and joint that a capture describes, with names that are missing or used twice. -->
<mujoco>
  <option timestep="0.003"/>
  <asset>
    <mesh name="wedge" vertex="0 0 0  0.4 0 0  0 0.3 0  0 0 0.2"/>
    <hfield name="bumps" nrow="3" ncol="4" size="1 0.5 0.3 0.1" elevation="0 0.2 0.9 0.4  0.1 0.5 0.3 1  0.7 0 0.6 0.2"/>
    <texture name="squares" type="2d" builtin="checker" width="8" height="8" rgb1="1 1 1" rgb2="0.2 0.3 0.4"/>
    <material name="tiles" texture="squares" texuniform="true"/>
  </asset>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1" material="tiles"/>
    <geom name="egg" type="hfield" hfield="bumps" pos="0 2 0.1" euler="0 0 30"/>
    <body name="egg" pos="0 0 0.5" euler="20 30 0">
      <freejoint/>
      <geom type="ellipsoid" size="0.3 0.2 0.1" rgba="1 0.8 0.5 1"/>
    </body>
    <body pos="1 0 0.5">
      <freejoint/>
      <geom type="mesh" mesh="wedge" rgba="0.8 0.2 0.2 1"/>
    </body>
    <body name="cart" pos="2 0 1" euler="0 0 40">
      <joint name="rail" type="slide" axis="1 1 0" range="-1 1"/>
      <geom type="box" size="0.2 0.1 0.05" euler="10 0 0"/>
      <body name="pole" pos="0.1 0 0" euler="0 20 0">
        <joint type="ball" pos="0 0 -0.1"/>
        <geom type="cylinder" fromto="0 0 -0.1 0.3 0 -0.5" size="0.04"/>
        <body name="marker" pos="0.3 0 -0.5"/>
      </body>
    </body>
    <body name="target" mocap="true" pos="3 0 1">
      <geom size="0.1" contype="0" conaffinity="0" rgba="0 1 0 0.4"/>
    </body>
  </worldbody>
  <actuator><motor joint="rail" gear="50"/></actuator>
</mujoco>
