<robot name="r">
  <link name="base">
    <inertial><origin xyz="0.1 0 -0.2"/><mass value="1"/><inertia ixx="0.3" iyy="0.2" izz="0.25"/></inertial>
  </link>
  <link name="arm">
    <inertial><origin xyz="0.1 0 -0.2"/><mass value="1"/><inertia ixx="0.3" iyy="0.2" izz="0.25"/></inertial>
  </link>
  <link name="drone">
    <inertial><origin xyz="0.1 0 -0.2"/><mass value="1"/><inertia ixx="0.3" iyy="0.2" izz="0.25"/></inertial>
  </link>
  <link name="rod">
    <inertial><origin xyz="0.1 0 -0.2"/><mass value="1"/><inertia ixx="0.3" iyy="0.2" izz="0.25"/></inertial>
  </link>
  <joint name="hinge" type="continuous">
    <parent link="base"/><child link="arm"/><origin xyz="0 0 1"/>
  </joint>
  <joint name="f" type="floating">
    <parent link="arm"/><child link="drone"/><origin xyz="0.5 0.2 0" rpy="0.3 0.2 0.1"/>
  </joint>
  <joint name="s" type="spherical">
    <parent link="drone"/><child link="rod"/><origin xyz="0 0.4 0.3" rpy="-0.5 0 0.4"/>
  </joint>
</robot>
