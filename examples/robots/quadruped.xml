<!-- A dog-sized quadruped, facing +X. Each of the twelve controls is a joint's angle, and it stands with all at 0. -->
<mujoco model="quadruped">
  <option timestep="0.004" integrator="implicitfast"/>
  <include file="parts/studio.xml"/>
  <default>
    <geom type="capsule" conaffinity="0" material="limb"/>
    <joint axis="0 1 0" armature="0.01" damping="0.3"/>
    <site group="3"/>
    <position kp="80" kv="2" forcerange="-30 30" inheritrange="1"/>
    <default class="hip">
      <geom type="sphere" size="0.045" mass="0.6" material="steel"/>
    </default>
    <default class="thigh">
      <geom fromto="0 0 0 -0.13 0 -0.16" size="0.025" mass="0.8"/>
    </default>
    <default class="shin">
      <geom fromto="0 0 0 0.13 0 -0.16" size="0.014" mass="0.15"/>
    </default>
    <default class="foot">
      <geom type="sphere" pos="0.13 0 -0.16" size="0.025" mass="0.05" material="steel"/>
      <site pos="0.13 0 -0.16" size="0.035"/>
    </default>
  </default>
  <worldbody>
    <body name="trunk" pos="0 0 0.35">
      <freejoint name="root"/>
      <camera name="chase" mode="track" pos="0.6 -1.4 0.4" xyaxes="7 3 0 -0.6 1.4 7"/>
      <geom type="box" size="0.24 0.075 0.05" mass="6" material="shell"/>
      <site name="imu"/>
      <body name="front_left_hip" pos="0.2 0.1 0">
        <joint name="front_left_roll" axis="1 0 0" range="-30 30"/>
        <geom class="hip"/>
        <body name="front_left_thigh" pos="0 0.04 0">
          <joint name="front_left_pitch" range="-70 70"/>
          <geom class="thigh"/>
          <body name="front_left_shin" pos="-0.13 0 -0.16">
            <joint name="front_left_knee" range="-60 60"/>
            <geom class="shin"/>
            <geom class="foot"/>
            <site name="front_left_foot" class="foot"/>
          </body>
        </body>
      </body>
      <body name="front_right_hip" pos="0.2 -0.1 0">
        <joint name="front_right_roll" axis="1 0 0" range="-30 30"/>
        <geom class="hip"/>
        <body name="front_right_thigh" pos="0 -0.04 0">
          <joint name="front_right_pitch" range="-70 70"/>
          <geom class="thigh"/>
          <body name="front_right_shin" pos="-0.13 0 -0.16">
            <joint name="front_right_knee" range="-60 60"/>
            <geom class="shin"/>
            <geom class="foot"/>
            <site name="front_right_foot" class="foot"/>
          </body>
        </body>
      </body>
      <body name="back_left_hip" pos="-0.2 0.1 0">
        <joint name="back_left_roll" axis="1 0 0" range="-30 30"/>
        <geom class="hip"/>
        <body name="back_left_thigh" pos="0 0.04 0">
          <joint name="back_left_pitch" range="-70 70"/>
          <geom class="thigh"/>
          <body name="back_left_shin" pos="-0.13 0 -0.16">
            <joint name="back_left_knee" range="-60 60"/>
            <geom class="shin"/>
            <geom class="foot"/>
            <site name="back_left_foot" class="foot"/>
          </body>
        </body>
      </body>
      <body name="back_right_hip" pos="-0.2 -0.1 0">
        <joint name="back_right_roll" axis="1 0 0" range="-30 30"/>
        <geom class="hip"/>
        <body name="back_right_thigh" pos="0 -0.04 0">
          <joint name="back_right_pitch" range="-70 70"/>
          <geom class="thigh"/>
          <body name="back_right_shin" pos="-0.13 0 -0.16">
            <joint name="back_right_knee" range="-60 60"/>
            <geom class="shin"/>
            <geom class="foot"/>
            <site name="back_right_foot" class="foot"/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <position name="front_left_roll" joint="front_left_roll"/>
    <position name="front_left_pitch" joint="front_left_pitch"/>
    <position name="front_left_knee" joint="front_left_knee"/>
    <position name="front_right_roll" joint="front_right_roll"/>
    <position name="front_right_pitch" joint="front_right_pitch"/>
    <position name="front_right_knee" joint="front_right_knee"/>
    <position name="back_left_roll" joint="back_left_roll"/>
    <position name="back_left_pitch" joint="back_left_pitch"/>
    <position name="back_left_knee" joint="back_left_knee"/>
    <position name="back_right_roll" joint="back_right_roll"/>
    <position name="back_right_pitch" joint="back_right_pitch"/>
    <position name="back_right_knee" joint="back_right_knee"/>
  </actuator>
  <sensor>
    <accelerometer name="acceleration" site="imu"/>
    <gyro name="turning" site="imu"/>
    <touch name="front_left_foot" site="front_left_foot"/>
    <touch name="front_right_foot" site="front_right_foot"/>
    <touch name="back_left_foot" site="back_left_foot"/>
    <touch name="back_right_foot" site="back_right_foot"/>
  </sensor>
</mujoco>
