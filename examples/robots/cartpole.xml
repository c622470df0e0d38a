<!-- A pole on a cart. The one control pushes the cart with up to 30 N. -->
<mujoco model="cart-pole">
  <option timestep="0.01"/>
  <include file="parts/studio.xml"/>
  <default>
    <geom contype="0" conaffinity="0"/>
  </default>
  <worldbody>
    <camera name="side" pos="0 -4 1.1" xyaxes="1 0 0 0 0 1"/>
    <geom name="rail" type="capsule" fromto="-2.2 0 0.8 2.2 0 0.8" size="0.015" material="steel"/>
    <body name="cart" pos="0 0 0.8">
      <joint name="slide" type="slide" axis="1 0 0" range="-2 2" damping="0.1"/>
      <geom type="box" size="0.15 0.08 0.05" mass="1" material="shell"/>
      <body name="pole">
        <joint name="hinge" axis="0 1 0" damping="0.001"/>
        <geom type="capsule" fromto="0 0 0 0 0 0.8" size="0.02" mass="0.2" material="limb"/>
        <site name="tip" pos="0 0 0.8"/>
      </body>
    </body>
  </worldbody>
  <actuator>
    <motor name="push" joint="slide" gear="30" ctrlrange="-1 1"/>
  </actuator>
  <sensor>
    <framepos name="tip" objtype="site" objname="tip"/>
  </sensor>
  <keyframe>
    <key name="hanging" qpos="0 3.14159265"/>
  </keyframe>
</mujoco>
