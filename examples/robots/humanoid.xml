<!-- A figure 1.6 m tall, facing +X, with seventeen hinges. Each control is a torque. -->
<mujoco model="humanoid">
  <option timestep="0.004"/>
  <include file="parts/studio.xml"/>
  <default>
    <geom type="capsule" material="limb"/>
    <joint armature="0.02" damping="2" stiffness="2"/>
    <site group="3"/>
    <motor ctrlrange="-1 1"/>
    <default class="trunk">
      <geom material="shell"/>
      <joint damping="5" stiffness="20"/>
    </default>
    <default class="arm">
      <joint armature="0.01" damping="0.5" stiffness="0.5"/>
    </default>
  </default>
  <worldbody>
    <body name="torso" pos="0 0 1.24">
      <freejoint name="root"/>
      <camera name="chase" mode="track" pos="1.5 -3 0.1" xyaxes="2 1 0 -0.1 0.2 2"/>
      <geom class="trunk" fromto="0 -0.07 0.04 0 0.07 0.04" size="0.085"/>
      <geom class="trunk" fromto="0 -0.04 -0.11 0 0.04 -0.11" size="0.075"/>
      <geom name="head" type="sphere" pos="0.01 0 0.25" size="0.1"/>
      <site name="imu"/>
      <body name="pelvis" pos="0 0 -0.3">
        <joint name="waist_yaw" class="trunk" pos="0 0 0.1" axis="0 0 1" range="-40 40"/>
        <joint name="waist_pitch" class="trunk" pos="0 0 0.1" axis="0 1 0" range="-60 25"/>
        <joint name="waist_roll" class="trunk" pos="0 0 0.1" axis="1 0 0" range="-30 30"/>
        <geom class="trunk" fromto="0 -0.06 0 0 0.06 0" size="0.085"/>
        <body name="left_thigh" pos="0 0.095 -0.06">
          <joint name="left_hip_roll" axis="1 0 0" range="-15 40"/>
          <joint name="left_hip_pitch" axis="0 1 0" range="-115 25"/>
          <geom fromto="0 0 -0.02 0 0 -0.37" size="0.055"/>
          <body name="left_shin" pos="0 0 -0.41">
            <joint name="left_knee" axis="0 1 0" range="-2 145"/>
            <geom fromto="0 0 -0.02 0 0 -0.36" size="0.043"/>
            <body name="left_foot" pos="0 0 -0.41">
              <joint name="left_ankle" axis="0 1 0" range="-35 45"/>
              <geom type="box" pos="0.04 0 -0.035" size="0.11 0.045 0.02" material="steel"/>
              <site name="left_sole" type="box" pos="0.04 0 -0.035" size="0.12 0.055 0.035"/>
            </body>
          </body>
        </body>
        <body name="right_thigh" pos="0 -0.095 -0.06">
          <joint name="right_hip_roll" axis="-1 0 0" range="-15 40"/>
          <joint name="right_hip_pitch" axis="0 1 0" range="-115 25"/>
          <geom fromto="0 0 -0.02 0 0 -0.37" size="0.055"/>
          <body name="right_shin" pos="0 0 -0.41">
            <joint name="right_knee" axis="0 1 0" range="-2 145"/>
            <geom fromto="0 0 -0.02 0 0 -0.36" size="0.043"/>
            <body name="right_foot" pos="0 0 -0.41">
              <joint name="right_ankle" axis="0 1 0" range="-35 45"/>
              <geom type="box" pos="0.04 0 -0.035" size="0.11 0.045 0.02" material="steel"/>
              <site name="right_sole" type="box" pos="0.04 0 -0.035" size="0.12 0.055 0.035"/>
            </body>
          </body>
        </body>
      </body>
      <body name="left_upper_arm" pos="0 0.2 0.07" childclass="arm">
        <joint name="left_shoulder_pitch" axis="0 1 0" range="-160 50"/>
        <joint name="left_shoulder_roll" axis="1 0 0" range="-5 80"/>
        <geom fromto="0 0 0 0 0.03 -0.25" size="0.037"/>
        <body name="left_forearm" pos="0 0.03 -0.28">
          <joint name="left_elbow" axis="0 1 0" range="-140 2"/>
          <geom fromto="0 0 -0.01 0 0 -0.22" size="0.03"/>
          <geom type="sphere" pos="0 0 -0.27" size="0.04" material="steel"/>
        </body>
      </body>
      <body name="right_upper_arm" pos="0 -0.2 0.07" childclass="arm">
        <joint name="right_shoulder_pitch" axis="0 1 0" range="-160 50"/>
        <joint name="right_shoulder_roll" axis="-1 0 0" range="-5 80"/>
        <geom fromto="0 0 0 0 -0.03 -0.25" size="0.037"/>
        <body name="right_forearm" pos="0 -0.03 -0.28">
          <joint name="right_elbow" axis="0 1 0" range="-140 2"/>
          <geom fromto="0 0 -0.01 0 0 -0.22" size="0.03"/>
          <geom type="sphere" pos="0 0 -0.27" size="0.04" material="steel"/>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <motor name="waist_yaw" joint="waist_yaw" gear="40"/>
    <motor name="waist_pitch" joint="waist_pitch" gear="60"/>
    <motor name="waist_roll" joint="waist_roll" gear="40"/>
    <motor name="left_hip_roll" joint="left_hip_roll" gear="50"/>
    <motor name="left_hip_pitch" joint="left_hip_pitch" gear="110"/>
    <motor name="left_knee" joint="left_knee" gear="90"/>
    <motor name="left_ankle" joint="left_ankle" gear="40"/>
    <motor name="right_hip_roll" joint="right_hip_roll" gear="50"/>
    <motor name="right_hip_pitch" joint="right_hip_pitch" gear="110"/>
    <motor name="right_knee" joint="right_knee" gear="90"/>
    <motor name="right_ankle" joint="right_ankle" gear="40"/>
    <motor name="left_shoulder_pitch" joint="left_shoulder_pitch" gear="15"/>
    <motor name="left_shoulder_roll" joint="left_shoulder_roll" gear="15"/>
    <motor name="left_elbow" joint="left_elbow" gear="10"/>
    <motor name="right_shoulder_pitch" joint="right_shoulder_pitch" gear="15"/>
    <motor name="right_shoulder_roll" joint="right_shoulder_roll" gear="15"/>
    <motor name="right_elbow" joint="right_elbow" gear="10"/>
  </actuator>
  <sensor>
    <accelerometer name="acceleration" site="imu"/>
    <gyro name="turning" site="imu"/>
    <touch name="left_sole" site="left_sole"/>
    <touch name="right_sole" site="right_sole"/>
  </sensor>
</mujoco>
