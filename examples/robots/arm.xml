<!-- A six-joint arm with a parallel gripper, and a block to pick up. Every joint is at 0 in the ready pose, with the
     gripper open and pointing down. The controls are joint angles, and then how far each finger closes. -->
<mujoco model="arm">
  <compiler angle="radian"/>
  <option timestep="0.004" integrator="implicitfast"/>
  <statistic center="0.25 0 0.25" extent="0.9"/>
  <visual>
    <global azimuth="125" elevation="-20"/>
  </visual>
  <include file="parts/studio.xml"/>
  <default>
    <site group="3"/>
    <default class="arm">
      <geom type="capsule" material="shell" density="600" conaffinity="0"/>
      <joint axis="0 1 0" armature="0.05" damping="0.5"/>
      <position kp="600" kv="40" forcerange="-60 60" inheritrange="1"/>
      <default class="wrist">
        <position kp="150" kv="6" forcerange="-15 15"/>
      </default>
      <default class="finger">
        <joint type="slide" range="0 0.04" armature="0.2" damping="10"/>
        <geom type="box" size="0.012 0.005 0.04" pos="0 0 -0.04" material="limb" friction="1.5" condim="4"
              solref="0.008 1" solimp="0.98 0.995 0.001" priority="1"/>
        <site type="box" size="0.016 0.009 0.044" pos="0 0 -0.04"/>
        <position kp="1500" kv="30" forcerange="-30 30"/>
      </default>
    </default>
  </default>
  <worldbody>
    <body name="base" childclass="arm">
      <geom type="cylinder" size="0.09 0.04" pos="0 0 0.04" material="steel"/>
      <body name="turret" pos="0 0 0.08" gravcomp="1">
        <joint name="pan" axis="0 0 1" range="-2.9 2.9"/>
        <geom type="cylinder" size="0.06 0.06" pos="0 0 0.06"/>
        <body name="upper_arm" pos="0 0 0.12" gravcomp="1">
          <joint name="shoulder" range="-1.2 1.4"/>
          <geom type="cylinder" fromto="0 -0.07 0 0 0.07 0" size="0.055" material="steel"/>
          <geom fromto="0 0 0 0.1 0 0.35" size="0.04"/>
          <body name="forearm" pos="0.1 0 0.35" gravcomp="1">
            <joint name="elbow" range="-1.5 1.1"/>
            <geom type="cylinder" fromto="0 -0.055 0 0 0.055 0" size="0.045" material="steel"/>
            <geom fromto="0 0 0 0.3 0 -0.1" size="0.032"/>
            <body name="wrist" pos="0.3 0 -0.1" gravcomp="1">
              <joint name="wrist_pitch" range="-2 2"/>
              <joint name="wrist_roll" axis="1 0 0" range="-1.3 1.3"/>
              <geom type="sphere" size="0.04" material="steel"/>
              <body name="hand" pos="0 0 -0.05" gravcomp="1">
                <joint name="wrist_yaw" axis="0 0 1" range="-2.9 2.9"/>
                <geom type="cylinder" size="0.025 0.015"/>
                <geom type="box" size="0.02 0.055 0.012" pos="0 0 -0.027"/>
                <site name="flange"/>
                <site name="grip" pos="0 0 -0.105"/>
                <camera name="wrist" pos="0.05 0 -0.02" xyaxes="0 -1 0 3 0 -1" fovy="70"/>
                <body name="left_finger" pos="0 0.045 -0.04" childclass="finger" gravcomp="1">
                  <joint name="left_finger" axis="0 -1 0"/>
                  <geom/>
                  <site name="left_pad"/>
                </body>
                <body name="right_finger" pos="0 -0.045 -0.04" childclass="finger" gravcomp="1">
                  <joint name="right_finger" axis="0 1 0"/>
                  <geom/>
                  <site name="right_pad"/>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
    <body name="block" pos="0.45 0 0.02">
      <freejoint name="block"/>
      <geom type="box" size="0.02 0.02 0.02" mass="0.1" rgba="0.8 0.15 0.15 1"/>
    </body>
  </worldbody>
  <equality>
    <joint joint1="right_finger" joint2="left_finger" solref="0.008 1"/>
  </equality>
  <actuator>
    <position name="pan" joint="pan" class="arm"/>
    <position name="shoulder" joint="shoulder" class="arm"/>
    <position name="elbow" joint="elbow" class="arm"/>
    <position name="wrist_pitch" joint="wrist_pitch" class="wrist"/>
    <position name="wrist_roll" joint="wrist_roll" class="wrist"/>
    <position name="wrist_yaw" joint="wrist_yaw" class="wrist"/>
    <position name="gripper" joint="left_finger" class="finger"/>
  </actuator>
  <sensor>
    <framepos name="grip" objtype="site" objname="grip"/>
    <force name="wrist_force" site="flange"/>
    <torque name="wrist_torque" site="flange"/>
    <touch name="left_pad" site="left_pad"/>
    <touch name="right_pad" site="right_pad"/>
  </sensor>
</mujoco>
