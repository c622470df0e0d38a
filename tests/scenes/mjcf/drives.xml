<!-- Each kind of actuator, tendon, equality and sensor, in a fluid. -->
<mujoco>
  <compiler angle="radian"/>
  <option integrator="implicitfast" density="20" viscosity="0.05" wind="1 0 0"/>
  <default>
    <geom type="capsule" fromto="0 0 0 0.3 0 0" size="0.03" conaffinity="0"/>
    <joint axis="0 1 0" damping="0.3" armature="0.02"/>
    <general ctrlrange="-1 1"/>
  </default>
  <worldbody>
    <geom name="floor" type="box" fromto="0 0 -0.1 0 0 0" size="9" conaffinity="1"/>
    <site name="hook" pos="0 0 2.4"/>
    <body name="a" pos="0 0 2">
      <joint name="a" range="-1 1" actuatorfrcrange="-20 20"/>
      <geom/>
      <site name="a" pos="0.15 0 0.06"/>
      <body name="b" pos="0.3 0 0">
        <joint name="b" axis="0 1 0.3"/>
        <geom/>
        <geom name="drum" type="cylinder" fromto="0 -0.05 0 0 0.05 0" size="0.08"/>
        <site name="over" pos="0 0 0.2"/>
        <site name="b" pos="0.25 0.01 0.04" euler="3 0.2 0.5"/>
        <body name="c" pos="0.3 0 0" gravcomp="0.5">
          <joint name="c" axis="0 0 1"/>
          <geom/>
          <site name="c" pos="0.3 0 0"/>
        </body>
      </body>
    </body>
    <body name="crank" pos="0 1 2">
      <joint name="crank"/>
      <geom/>
      <body name="rod" pos="0.3 0 0" euler="0 1.2 0">
        <joint name="rod"/>
        <geom/>
      </body>
    </body>
    <body name="piston" pos="0.408707 1 1.720388">
      <joint name="piston" type="slide" axis="0 0 1" stiffness="200"/>
      <geom/>
    </body>
    <body name="leader" pos="0 2 2">
      <joint name="leader"/>
      <geom/>
    </body>
    <body name="follower" pos="0 3 2">
      <joint name="follower"/>
      <geom/>
    </body>
  </worldbody>
  <tendon>
    <fixed name="sum" stiffness="4" damping="0.1" range="-0.6 0.6">
      <joint joint="b" coef="1"/>
      <joint joint="c" coef="-0.5"/>
    </fixed>
    <spatial name="cord" stiffness="100" springlength="0.2 0.4" damping="2">
      <site site="a"/>
      <geom geom="drum" sidesite="over"/>
      <site site="b"/>
      <pulley divisor="2"/>
      <site site="hook"/>
      <site site="c"/>
    </spatial>
  </tendon>
  <equality>
    <connect body1="rod" body2="piston" anchor="0.3 0 0"/>
    <joint joint1="follower" joint2="leader" polycoef="0 0.5 0.2 0 0"/>
  </equality>
  <actuator>
    <position name="servo" joint="a" kp="60" dampratio="0.8" timeconst="0.05"/>
    <velocity name="speed" joint="b" kv="2" forcerange="-1.5 1.5"/>
    <intvelocity name="creep" joint="c" kp="10" actrange="-0.2 0.2"/>
    <motor name="winch" tendon="cord" gear="-15"/>
    <general name="affine" tendon="sum" dyntype="filter" dynprm="0.1" gaintype="affine" gainprm="2 0.5 -0.1"
             biastype="affine" biasprm="0.2 -1 -0.1"/>
    <motor name="rotor" site="c" gear="0 1 2 0.1 0 0"/>
    <damper name="brake" joint="leader" kv="1" ctrlrange="0 1"/>
    <cylinder name="ram" joint="piston" diameter="3" timeconst="0.1" bias="1 0 0"/>
  </actuator>
  <sensor>
    <gyro site="b"/>
    <velocimeter site="b"/>
    <accelerometer site="b"/>
    <magnetometer site="b"/>
    <force site="b"/>
    <torque site="b"/>
    <rangefinder site="b"/>
    <jointpos joint="a"/>
    <jointvel joint="b" cutoff="0.01"/>
    <jointactuatorfrc joint="a"/>
    <jointactuatorfrc joint="b"/>
    <tendonpos tendon="cord"/>
    <tendonvel tendon="sum"/>
    <actuatorpos actuator="winch"/>
    <actuatorvel actuator="winch"/>
    <actuatorfrc actuator="affine"/>
    <framepos objtype="site" objname="c" reftype="xbody" refname="a"/>
    <framequat objtype="site" objname="b"/>
    <framezaxis objtype="geom" objname="drum"/>
    <framelinvel objtype="site" objname="c" reftype="site" refname="a"/>
    <frameangvel objtype="body" objname="c"/>
    <framelinacc objtype="site" objname="c"/>
    <frameangacc objtype="site" objname="c"/>
    <subtreecom body="b"/>
    <subtreelinvel body="a"/>
    <subtreeangmom body="a"/>
    <clock/>
  </sensor>
  <keyframe>
    <key name="bent" qpos="0.2 0.3 -0.2 0 0 0 0 0" ctrl="0.2 0 0 0.5 0 0 0 0"/>
  </keyframe>
</mujoco>
