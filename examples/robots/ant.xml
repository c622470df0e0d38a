<!-- A four-legged walker of 6.5 kg, facing +X. Each leg swings at its hip and bends at its knee, and each of the
     eight controls is a torque. Its parts meet the floor, but not each other. -->
<mujoco model="ant">
  <option timestep="0.01"/>
  <include file="parts/studio.xml"/>
  <default>
    <geom type="capsule" size="0.035" density="400" conaffinity="0" material="limb"/>
    <joint armature="0.05" damping="0.6"/>
    <motor gear="8" ctrlrange="-1 1"/>
    <default class="hip">
      <joint axis="0 0 1" range="-35 35"/>
      <geom fromto="0 0 0 0.22 0 0.04"/>
    </default>
    <default class="knee">
      <joint axis="0 1 0" range="-25 35" stiffness="6"/>
      <geom fromto="0 0 0 0.14 0 -0.32" size="0.03"/>
      <site pos="0.14 0 -0.32" size="0.045" group="3"/>
    </default>
  </default>
  <worldbody>
    <body name="torso" pos="0 0 0.33">
      <freejoint name="root"/>
      <camera name="chase" mode="track" pos="-0.6 -1.8 0.7" xyaxes="3 -1 0 0.4 1.2 3"/>
      <geom type="sphere" size="0.12" material="shell"/>
      <geom type="sphere" size="0.045" pos="0.13 0 0.03" material="steel"/>
      <site name="imu" group="3"/>
      <body name="front_left_thigh" pos="0.1 0.1 0" euler="0 0 45" childclass="hip">
        <joint name="front_left_hip"/>
        <geom/>
        <body name="front_left_shin" pos="0.22 0 0.04" childclass="knee">
          <joint name="front_left_knee"/>
          <geom/>
          <site name="front_left_foot"/>
        </body>
      </body>
      <body name="back_left_thigh" pos="-0.1 0.1 0" euler="0 0 135" childclass="hip">
        <joint name="back_left_hip"/>
        <geom/>
        <body name="back_left_shin" pos="0.22 0 0.04" childclass="knee">
          <joint name="back_left_knee"/>
          <geom/>
          <site name="back_left_foot"/>
        </body>
      </body>
      <body name="back_right_thigh" pos="-0.1 -0.1 0" euler="0 0 -135" childclass="hip">
        <joint name="back_right_hip"/>
        <geom/>
        <body name="back_right_shin" pos="0.22 0 0.04" childclass="knee">
          <joint name="back_right_knee"/>
          <geom/>
          <site name="back_right_foot"/>
        </body>
      </body>
      <body name="front_right_thigh" pos="0.1 -0.1 0" euler="0 0 -45" childclass="hip">
        <joint name="front_right_hip"/>
        <geom/>
        <body name="front_right_shin" pos="0.22 0 0.04" childclass="knee">
          <joint name="front_right_knee"/>
          <geom/>
          <site name="front_right_foot"/>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <motor name="front_left_hip" joint="front_left_hip"/>
    <motor name="front_left_knee" joint="front_left_knee"/>
    <motor name="back_left_hip" joint="back_left_hip"/>
    <motor name="back_left_knee" joint="back_left_knee"/>
    <motor name="back_right_hip" joint="back_right_hip"/>
    <motor name="back_right_knee" joint="back_right_knee"/>
    <motor name="front_right_hip" joint="front_right_hip"/>
    <motor name="front_right_knee" joint="front_right_knee"/>
  </actuator>
  <sensor>
    <accelerometer name="acceleration" site="imu"/>
    <gyro name="turning" site="imu"/>
    <touch name="front_left_foot" site="front_left_foot"/>
    <touch name="back_left_foot" site="back_left_foot"/>
    <touch name="back_right_foot" site="back_right_foot"/>
    <touch name="front_right_foot" site="front_right_foot"/>
  </sensor>
</mujoco>
