<!-- The floor, light and materials that the example robots share. -->
<mujoco>
  <visual>
    <headlight active="0"/>
  </visual>
  <asset>
    <texture name="tiles" type="2d" builtin="checker" rgb1="0.74 0.76 0.78" rgb2="0.62 0.65 0.68" width="256" height="256"/>
    <material name="floor" texture="tiles" texuniform="true" texrepeat="2 2" specular="0"/>
    <material name="shell" rgba="0.16 0.42 0.66 1"/>
    <material name="limb" rgba="0.93 0.58 0.2 1"/>
    <material name="steel" rgba="0.3 0.32 0.35 1"/>
  </asset>
  <worldbody>
    <light directional="true" dir="0.35 0.5 -0.8" diffuse="0.85 0.83 0.78"/>
    <geom name="floor" type="plane" size="0 0 1" material="floor" contype="1" conaffinity="1"/>
  </worldbody>
</mujoco>
