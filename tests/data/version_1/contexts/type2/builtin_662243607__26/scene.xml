<mujoco model="builtin_662243607">
 <compiler angle="radian" meshdir="../../../assets" texturedir="../../../assets" inertiagrouprange="3 3" />
 <option timestep="0.008" integrator="implicitfast" cone="elliptic" impratio="100" sleep_tolerance="0.001">
  <flag sleep="enable" />
 </option>
 <size memory="32M" />
 <statistic extent="2" center="0 0 1" />
 <visual>
  <map znear="0.005" zfar="30" />
  <headlight ambient="0.5 0.5 0.5" diffuse="0.25 0.25 0.25" specular="0 0 0" />
 </visual>
 <default>
  <geom solref="0.016 1" />
 </default>
 <asset>
  <material name="robot_white" rgba="0.93 0.93 0.92 1" specular="0.3" shininess="0.4" />
  <material name="robot_dark" rgba="0.13 0.14 0.16 1" specular="0.3" shininess="0.4" />
  <material name="robot_grey" rgba="0.42 0.45 0.5 1" specular="0.3" shininess="0.4" />
  <mesh name="panda_link0" file="panda/link0.stl" inertia="shell" />
  <mesh name="panda_link1" file="panda/link1.stl" inertia="shell" />
  <mesh name="panda_link2" file="panda/link2.stl" inertia="shell" />
  <mesh name="panda_link3" file="panda/link3.stl" inertia="shell" />
  <mesh name="panda_link4" file="panda/link4.stl" inertia="shell" />
  <mesh name="panda_link5" file="panda/link5.stl" inertia="shell" />
  <mesh name="panda_link6" file="panda/link6.stl" inertia="shell" />
  <mesh name="panda_link7" file="panda/link7.stl" inertia="shell" />
  <mesh name="panda_hand" file="panda/hand.stl" inertia="shell" />
  <mesh name="panda_finger" file="panda/finger.stl" inertia="shell" />
  <material name="finish_0" rgba="0.96 0.96 0.95 1" specular="0" shininess="0.5" />
  <texture name="carpet" type="2d" file="textures/carpet.png" />
  <material name="finish_1" rgba="0.66 0.5 0.48 1" specular="0" shininess="0.5" texture="carpet" texuniform="true" texrepeat="2.5 2.5" />
  <texture name="plaster" type="2d" file="textures/plaster.png" />
  <material name="finish_2" rgba="0.5 0.64 0.82 1" specular="0" shininess="0.5" texture="plaster" texuniform="true" texrepeat="1.5384615 1.5384615" />
  <material name="finish_3" rgba="0.94 0.94 0.92 1" specular="0.2" shininess="0.5" />
  <texture name="marble" type="2d" file="textures/marble.png" />
  <material name="finish_4" rgba="0.92 0.91 0.88 1" specular="0.35" shininess="0.5" texture="marble" texuniform="true" texrepeat="1.8181818 1.8181818" />
  <texture name="subway" type="2d" file="textures/subway.png" />
  <material name="finish_5" rgba="0.96 0.88 0.54 1" specular="0" shininess="0.5" texture="subway" texuniform="true" texrepeat="3.0769231 3.0769231" />
  <texture name="parquet" type="2d" file="textures/parquet.png" />
  <material name="finish_6" rgba="0.87 0.75 0.58 1" specular="0.25" shininess="0.5" texture="parquet" texuniform="true" texrepeat="2.2222222 2.2222222" />
  <material name="finish_7" rgba="0.66 0.65 0.63 1" specular="0" shininess="0.5" texture="plaster" texuniform="true" texrepeat="1.5384615 1.5384615" />
  <texture name="front_door" type="2d" file="textures/front_door.png" />
  <material name="finish_8" rgba="0.522 0.297 0.189 1" specular="0.2" shininess="0.5" texture="front_door" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_0" file="meshes/picture.obj" scale="0.0065 0.5 1.04" inertia="shell" />
  <texture name="garden" type="2d" file="textures/garden.png" />
  <material name="finish_9" rgba="1 1 1 1" specular="0" shininess="0.5" texture="garden" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_1" file="meshes/picture.obj" scale="0.002 0.69 0.515" inertia="shell" />
  <mesh name="frame_2" file="meshes/frame.obj" scale="0.006 0.7 0.525" inertia="shell" />
  <texture name="fabric" type="2d" file="textures/fabric.png" />
  <material name="finish_10" rgba="0.396 0.54 0.768 1" specular="0" shininess="0.5" texture="fabric" texuniform="true" texrepeat="6.6666667 6.6666667" />
  <mesh name="curtains_3" file="meshes/curtains.obj" scale="0.011 0.8 0.615" inertia="shell" />
  <mesh name="picture_4" file="meshes/picture.obj" scale="0.002 0.54 0.515" inertia="shell" />
  <mesh name="frame_5" file="meshes/frame.obj" scale="0.006 0.55 0.525" inertia="shell" />
  <mesh name="curtains_6" file="meshes/curtains.obj" scale="0.011 0.65 0.615" inertia="shell" />
  <mesh name="picture_7" file="meshes/picture.obj" scale="0.002 0.49 0.515" inertia="shell" />
  <mesh name="frame_8" file="meshes/frame.obj" scale="0.006 0.5 0.525" inertia="shell" />
  <material name="finish_11" rgba="0.324 0.648 0.72 1" specular="0" shininess="0.5" texture="fabric" texuniform="true" texrepeat="6.6666667 6.6666667" />
  <mesh name="curtains_9" file="meshes/curtains.obj" scale="0.011 0.6 0.615" inertia="shell" />
  <mesh name="picture_10" file="meshes/picture.obj" scale="0.002 0.64 0.515" inertia="shell" />
  <mesh name="frame_11" file="meshes/frame.obj" scale="0.006 0.65 0.525" inertia="shell" />
  <material name="finish_12" rgba="0.72 0.732 0.756 1" specular="0" shininess="0.5" texture="fabric" texuniform="true" texrepeat="6.6666667 6.6666667" />
  <mesh name="curtains_12" file="meshes/curtains.obj" scale="0.011 0.75 0.615" inertia="shell" />
  <mesh name="picture_13" file="meshes/picture.obj" scale="0.002 0.69 0.515" inertia="shell" />
  <material name="finish_13" rgba="0.95 0.95 0.94 1" specular="0.5" shininess="0.5" />
  <material name="finish_14" rgba="0.7 0.82 0.88 1" specular="0.5" shininess="0.5" />
  <material name="finish_15" rgba="0.93 0.97 1 1" specular="0" shininess="0.5" />
  <mesh name="fridge_lining_14" file="meshes/fridge_lining.obj" scale="0.299 0.37 0.525" inertia="shell" />
  <material name="finish_16" rgba="0.988 0.988 0.978 1" specular="0.5" shininess="0.5" />
  <material name="finish_17" rgba="0.2 0.21 0.23 1" specular="0.2" shininess="0.5" />
  <material name="finish_18" rgba="0.74 0.76 0.8 1" specular="0.9" shininess="0.5" />
  <mesh name="bar_posts_15" file="meshes/bar_posts.obj" scale="1 1 1" inertia="shell" />
  <texture name="door_racks" type="2d" file="textures/door_racks.png" />
  <material name="finish_19" rgba="1 1 1 1" specular="0" shininess="0.5" texture="door_racks" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_16" file="meshes/picture.obj" scale="0.002 0.36 0.515" inertia="shell" />
  <texture name="note" type="2d" file="textures/note.png" />
  <material name="finish_20" rgba="1 1 1 1" specular="0" shininess="0.5" texture="note" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_17" file="meshes/picture.obj" scale="0.002 0.075 0.095" inertia="shell" />
  <material name="finish_21" rgba="0.3 0.31 0.34 1" specular="0.4" shininess="0.5" texture="marble" texuniform="true" texrepeat="1.8181818 1.8181818" />
  <material name="finish_22" rgba="0.285 0.399 0.522 1" specular="0.2" shininess="0.5" />
  <texture name="cupboard" type="2d" file="textures/cupboard.png" />
  <material name="finish_23" rgba="0.3 0.42 0.55 1" specular="0" shininess="0.5" texture="cupboard" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_18" file="meshes/picture.obj" scale="0.0075 0.57 0.385" inertia="shell" />
  <texture name="oven" type="2d" file="textures/oven.png" />
  <material name="finish_24" rgba="1 1 1 1" specular="0.5" shininess="0.5" texture="oven" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_19" file="meshes/picture.obj" scale="0.005 0.3 0.43" inertia="shell" />
  <texture name="hob" type="2d" file="textures/hob.png" />
  <material name="finish_25" rgba="1 1 1 1" specular="0.6" shininess="0.5" texture="hob" texuniform="false" texrepeat="1 1" />
  <mesh name="mat_20" file="meshes/mat.obj" scale="0.31 0.3 0.005" inertia="shell" />
  <mesh name="picture_21" file="meshes/picture.obj" scale="0.0075 0.59 0.385" inertia="shell" />
  <texture name="basin" type="2d" file="textures/basin.png" />
  <material name="finish_26" rgba="1 1 1 1" specular="0.6" shininess="0.5" texture="basin" texuniform="false" texrepeat="1 1" />
  <mesh name="mat_22" file="meshes/mat.obj" scale="0.2046 0.2975 0.002" inertia="shell" />
  <mesh name="tap_23" file="meshes/tap.obj" scale="0.1 0.1 0.13" inertia="shell" />
  <mesh name="casing_24" file="meshes/casing.obj" scale="0.178 0.275 0.16" inertia="shell" />
  <texture name="microwave" type="2d" file="textures/microwave.png" />
  <material name="finish_27" rgba="1 1 1 1" specular="0.5" shininess="0.5" texture="microwave" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_25" file="meshes/picture.obj" scale="0.009 0.26125 0.152" inertia="shell" />
  <material name="finish_28" rgba="0.95 0.12 0.1 1" specular="0.5" shininess="0.5" />
  <material name="finish_29" rgba="0.07 0.07 0.08 1" specular="0.4" shininess="0.5" />
  <mesh name="casing_26" file="meshes/casing.obj" scale="0.15 0.13 0.0171" inertia="shell" />
  <texture name="steel" type="2d" file="textures/steel.png" />
  <material name="finish_30" rgba="0.8 0.82 0.85 1" specular="0.6" shininess="0.5" texture="steel" texuniform="true" texrepeat="2.8571429 2.8571429" />
  <mesh name="casing_27" file="meshes/casing.obj" scale="0.051 0.1222 0.1425" inertia="shell" />
  <mesh name="casing_28" file="meshes/casing.obj" scale="0.15 0.13 0.0532" inertia="shell" />
  <texture name="coffee" type="2d" file="textures/coffee.png" />
  <material name="finish_31" rgba="1 1 1 1" specular="0.9" shininess="0.5" texture="coffee" texuniform="false" texrepeat="1 1" />
  <mesh name="carafe_29" file="meshes/carafe.obj" scale="0.15 0.13 0.38" inertia="shell" />
  <mesh name="carafe_trim_30" file="meshes/carafe_trim.obj" scale="0.15 0.13 0.38" inertia="shell" />
  <material name="finish_32" rgba="0.1 0.8 0.25 1" specular="0.5" shininess="0.5" />
  <material name="finish_33" rgba="0.3 0.42 0.55 1" specular="0.2" shininess="0.5" />
  <mesh name="bin_body_31" file="meshes/bin_body.obj" scale="0.15 0.15 0.5" inertia="shell" />
  <mesh name="bin_trim_32" file="meshes/bin_trim.obj" scale="0.15 0.15 0.5" inertia="shell" />
  <texture name="wood" type="2d" file="textures/wood.png" />
  <material name="finish_34" rgba="0.86 0.78 0.66 1" specular="0.2" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <mesh name="stool_frame_33" file="meshes/stool_frame.obj" scale="0.18 0.18 0.62" inertia="shell" />
  <mesh name="frame_34" file="meshes/frame.obj" scale="0.015 0.55 0.25" inertia="shell" />
  <texture name="shapes" type="2d" file="textures/shapes.png" />
  <material name="finish_35" rgba="1 1 1 1" specular="0" shininess="0.5" texture="shapes" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_35" file="meshes/picture.obj" scale="0.0105 0.517 0.235" inertia="shell" />
  <material name="finish_36" rgba="0.48 0.42 0.38 1" specular="0.2" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <material name="finish_37" rgba="0.432 0.378 0.342 1" specular="0.2" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <texture name="media_front" type="2d" file="textures/media_front.png" />
  <material name="finish_38" rgba="0.3 0.42 0.55 1" specular="0" shininess="0.5" texture="media_front" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_36" file="meshes/picture.obj" scale="0.005 0.72 0.187" inertia="shell" />
  <material name="finish_39" rgba="0.82 0.64 0.26 1" specular="0.8" shininess="0.5" />
  <mesh name="tapered_legs_37" file="meshes/tapered_legs.obj" scale="0.19125 0.6375 0.0605" inertia="shell" />
  <texture name="dusk" type="2d" file="textures/dusk.png" />
  <material name="finish_40" rgba="1 1 1 1" specular="0.7" shininess="0.5" texture="dusk" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_38" file="meshes/picture.obj" scale="0.001 0.485 0.2729" inertia="shell" />
  <mesh name="casing_39" file="meshes/casing.obj" scale="0.1 0.2 0.007" inertia="shell" />
  <material name="finish_41" rgba="0.336 0.294 0.266 1" specular="0.2" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <mesh name="square_legs_40" file="meshes/square_legs.obj" scale="0.405 0.966 0.055" inertia="shell" />
  <material name="finish_42" rgba="0.29 0.396 0.563 1" specular="0" shininess="0.5" texture="fabric" texuniform="true" texrepeat="6.6666667 6.6666667" />
  <mesh name="casing_41" file="meshes/casing.obj" scale="0.435 1.03 0.108" inertia="shell" />
  <mesh name="casing_42" file="meshes/casing.obj" scale="0.0675 1.04 0.346" inertia="shell" />
  <mesh name="cushion_43" file="meshes/cushion.obj" scale="0.45 0.085 0.264" inertia="shell" />
  <material name="finish_43" rgba="0.33 0.45 0.64 1" specular="0" shininess="0.5" texture="fabric" texuniform="true" texrepeat="6.6666667 6.6666667" />
  <mesh name="cushion_44" file="meshes/cushion.obj" scale="0.355 0.44 0.081" inertia="shell" />
  <material name="finish_44" rgba="0.35 0.477 0.678 1" specular="0" shininess="0.5" texture="fabric" texuniform="true" texrepeat="6.6666667 6.6666667" />
  <mesh name="bolster_45" file="meshes/bolster.obj" scale="0.115 0.44 0.215" inertia="shell" />
  <texture name="kilim" type="2d" file="textures/kilim.png" />
  <material name="finish_45" rgba="0.432 0.648 0.54 1" specular="0" shininess="0.5" texture="kilim" texuniform="false" texrepeat="1 1" />
  <mesh name="mat_46" file="meshes/mat.obj" scale="0.85 1.05 0.003" inertia="shell" />
  <material name="finish_46" rgba="0.92 0.91 0.87 1" specular="0.2" shininess="0.5" />
  <mesh name="turned_legs_47" file="meshes/turned_legs.obj" scale="0.414 0.874 0.3575" inertia="shell" />
  <mesh name="chair_frame_48" file="meshes/chair_frame.obj" scale="0.23 0.22 0.88" inertia="shell" />
  <mesh name="casing_49" file="meshes/casing.obj" scale="0.2001 0.2024 0.022" inertia="shell" />
  <mesh name="tapered_legs_50" file="meshes/tapered_legs.obj" scale="0.231 0.35 0.2385" inertia="shell" />
  <material name="finish_47" rgba="0.8 0.7 0.56 1" specular="0" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <material name="finish_48" rgba="0.736 0.644 0.515 1" specular="0" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <texture name="drawer_front" type="2d" file="textures/drawer_front.png" />
  <material name="finish_49" rgba="0.432 0.378 0.342 1" specular="0.2" shininess="0.5" texture="drawer_front" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_51" file="meshes/picture.obj" scale="0.001 0.349 0.072" inertia="shell" />
  <mesh name="lamp_foot_52" file="meshes/lamp_foot.obj" scale="0.11 0.11 0.4" inertia="shell" />
  <material name="finish_50" rgba="1 0.94 0.76 1" specular="0" shininess="0.5" texture="fabric" texuniform="true" texrepeat="6.6666667 6.6666667" />
  <mesh name="lamp_shade_53" file="meshes/lamp_shade.obj" scale="0.11 0.11 0.09" inertia="shell" />
  <mesh name="square_legs_54" file="meshes/square_legs.obj" scale="0.369 0.3956 0.055" inertia="shell" />
  <mesh name="casing_55" file="meshes/casing.obj" scale="0.395 0.41 0.108" inertia="shell" />
  <mesh name="casing_56" file="meshes/casing.obj" scale="0.0615 0.42 0.346" inertia="shell" />
  <mesh name="cushion_57" file="meshes/cushion.obj" scale="0.41 0.0731 0.264" inertia="shell" />
  <mesh name="cushion_58" file="meshes/cushion.obj" scale="0.327 0.2838 0.081" inertia="shell" />
  <mesh name="bolster_59" file="meshes/bolster.obj" scale="0.103 0.2838 0.215" inertia="shell" />
  <material name="finish_51" rgba="0.422 0.37 0.334 1" specular="0.2" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <mesh name="shelf_frame_60" file="meshes/shelf_frame.obj" scale="0.158 0.448 0.845" inertia="shell" />
  <texture name="spines" type="2d" file="textures/spines.png" />
  <material name="finish_52" rgba="1 1 1 1" specular="0" shininess="0.5" texture="spines" texuniform="false" texrepeat="1 1" />
  <mesh name="row_of_books_61" file="meshes/row_of_books.obj" scale="0.112 0.36 0.1394" inertia="shell" />
  <mesh name="row_of_books_62" file="meshes/row_of_books.obj" scale="0.112 0.225 0.1394" inertia="shell" />
  <mesh name="row_of_books_63" file="meshes/row_of_books.obj" scale="0.112 0.279 0.1394" inertia="shell" />
  <mesh name="row_of_books_64" file="meshes/row_of_books.obj" scale="0.112 0.36 0.1394" inertia="shell" />
  <mesh name="lamp_pole_65" file="meshes/lamp_pole.obj" scale="0.2 0.2 1.6" inertia="shell" />
  <mesh name="lamp_shade_66" file="meshes/lamp_shade.obj" scale="0.2 0.2 0.16" inertia="shell" />
  <mesh name="frame_67" file="meshes/frame.obj" scale="0.015 0.25 0.3" inertia="shell" />
  <texture name="hills" type="2d" file="textures/hills.png" />
  <material name="finish_53" rgba="1 1 1 1" specular="0" shininess="0.5" texture="hills" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_68" file="meshes/picture.obj" scale="0.0105 0.235 0.282" inertia="shell" />
  <material name="finish_54" rgba="0.48 0.31 0.21 1" specular="0.2" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <material name="finish_55" rgba="0.9 0.74 0.55 1" specular="0.2" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <mesh name="casing_69" file="meshes/casing.obj" scale="0.03 0.8 0.5" inertia="shell" />
  <mesh name="casing_70" file="meshes/casing.obj" scale="0.985 0.785 0.10175" inertia="shell" />
  <material name="finish_56" rgba="0.72 0.592 0.44 1" specular="0.2" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <mesh name="square_legs_71" file="meshes/square_legs.obj" scale="0.96 0.76 0.055" inertia="shell" />
  <material name="finish_57" rgba="0.96 0.94 0.9 1" specular="0" shininess="0.5" texture="fabric" texuniform="true" texrepeat="6.6666667 6.6666667" />
  <mesh name="casing_72" file="meshes/casing.obj" scale="0.955 0.77 0.13" inertia="shell" />
  <texture name="quilt" type="2d" file="textures/quilt.png" />
  <material name="finish_58" rgba="0.31 0.621 0.69 1" specular="0" shininess="0.5" texture="quilt" texuniform="true" texrepeat="4 4" />
  <mesh name="casing_73" file="meshes/casing.obj" scale="0.625 0.8 0.15025" inertia="shell" />
  <material name="finish_59" rgba="0.989 0.968 0.927 1" specular="0" shininess="0.5" texture="fabric" texuniform="true" texrepeat="6.6666667 6.6666667" />
  <mesh name="casing_74" file="meshes/casing.obj" scale="0.13 0.803 0.12375" inertia="shell" />
  <mesh name="puff_75" file="meshes/puff.obj" scale="0.235 0.328 0.075" inertia="shell" />
  <mesh name="square_legs_76" file="meshes/square_legs.obj" scale="0.231 0.35 0.2385" inertia="shell" />
  <material name="finish_60" rgba="0.92 0.91 0.87 1" specular="0.2" shininess="0.5" texture="drawer_front" texuniform="false" texrepeat="1 1" />
  <material name="finish_61" rgba="0.81 0.666 0.495 1" specular="0.2" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <texture name="lower_drawers" type="2d" file="textures/lower_drawers.png" />
  <material name="finish_62" rgba="0.81 0.666 0.495 1" specular="0.2" shininess="0.5" texture="lower_drawers" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_77" file="meshes/picture.obj" scale="0.009 0.738 0.2735" inertia="shell" />
  <material name="finish_63" rgba="0.63 0.518 0.385 1" specular="0.2" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <mesh name="square_legs_78" file="meshes/square_legs.obj" scale="0.22 0.73 0.05" inertia="shell" />
  <material name="finish_64" rgba="0.81 0.666 0.495 1" specular="0.2" shininess="0.5" texture="drawer_front" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_79" file="meshes/picture.obj" scale="0.001 0.514 0.092" inertia="shell" />
  <mesh name="horse_80" file="meshes/horse.obj" scale="0.06 0.13 0.26" inertia="shell" />
  <texture name="three_drawers" type="2d" file="textures/three_drawers.png" />
  <material name="finish_65" rgba="0.92 0.91 0.87 1" specular="0" shininess="0.5" texture="three_drawers" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_81" file="meshes/picture.obj" scale="0.006 0.245 0.34" inertia="shell" />
  <material name="finish_66" rgba="0.736 0.728 0.696 1" specular="0.2" shininess="0.5" />
  <material name="finish_67" rgba="0.27 0.54 0.6 1" specular="0" shininess="0.5" texture="fabric" texuniform="true" texrepeat="6.6666667 6.6666667" />
  <texture name="keyboard" type="2d" file="textures/keyboard.png" />
  <material name="finish_68" rgba="1 1 1 1" specular="0" shininess="0.5" texture="keyboard" texuniform="false" texrepeat="1 1" />
  <mesh name="mat_82" file="meshes/mat.obj" scale="0.111 0.156 0.001" inertia="shell" />
  <texture name="desktop" type="2d" file="textures/desktop.png" />
  <material name="finish_69" rgba="1 1 1 1" specular="0.5" shininess="0.5" texture="desktop" texuniform="false" texrepeat="1 1" />
  <mesh name="lid_screen_83" file="meshes/lid_screen.obj" scale="0.111 0.156 0.001" inertia="shell" />
  <mesh name="frame_84" file="meshes/frame.obj" scale="0.015 0.3 0.3" inertia="shell" />
  <material name="finish_70" rgba="1 1 1 1" specular="0" shininess="0.5" texture="dusk" texuniform="false" texrepeat="1 1" />
  <mesh name="picture_85" file="meshes/picture.obj" scale="0.0105 0.282 0.282" inertia="shell" />
  <mesh name="frame_86" file="meshes/frame.obj" scale="0.015 0.45 0.3" inertia="shell" />
  <mesh name="picture_87" file="meshes/picture.obj" scale="0.0105 0.423 0.282" inertia="shell" />
  <texture name="blue_phone" type="2d" file="textures/blue_phone.png" />
  <material name="finish_71" rgba="1 1 1 1" specular="0.6" shininess="0.5" texture="blue_phone" texuniform="false" texrepeat="1 1" />
  <mesh name="phone_body_88" file="meshes/phone_body.obj" scale="0.066 0.033 0.008" inertia="shell" />
  <mesh name="ladle_steel_89" file="meshes/ladle_steel.obj" scale="1 1 1" inertia="shell" />
  <material name="finish_72" rgba="0.58 0.33 0.21 1" specular="0.2" shininess="0.5" texture="wood" texuniform="true" texrepeat="2.5 2.5" />
  <texture name="grey_remote" type="2d" file="textures/grey_remote.png" />
  <material name="finish_73" rgba="1 1 1 1" specular="0.2" shininess="0.5" texture="grey_remote" texuniform="false" texrepeat="1 1" />
  <mesh name="remote_body_90" file="meshes/remote_body.obj" scale="0.0775 0.022 0.011" inertia="shell" />
  <texture name="green_book" type="2d" file="textures/green_book.png" />
  <material name="finish_74" rgba="1 1 1 1" specular="0" shininess="0.5" texture="green_book" texuniform="false" texrepeat="1 1" />
  <mesh name="book_cover_91" file="meshes/book_cover.obj" scale="1 1 1" inertia="shell" />
  <mesh name="steel_key_92" file="meshes/steel_key.obj" scale="1 1 1" inertia="shell" />
  <material name="finish_75" rgba="0.943 0.736 0.299 1" specular="0.8" shininess="0.5" />
  <mesh name="brass_key_93" file="meshes/brass_key.obj" scale="1 1 1" inertia="shell" />
  <material name="finish_76" rgba="0.85 0.12 0.1 1" specular="0.7" shininess="0.5" />
  <mesh name="clock_case_94" file="meshes/clock_case.obj" scale="1 1 1" inertia="shell" />
  <mesh name="clock_bells_95" file="meshes/clock_bells.obj" scale="1 1 1" inertia="shell" />
  <texture name="dial" type="2d" file="textures/dial.png" />
  <material name="finish_77" rgba="1 1 1 1" specular="0" shininess="0.5" texture="dial" texuniform="false" texrepeat="1 1" />
  <mesh name="clock_dials_96" file="meshes/clock_dials.obj" scale="1 1 1" inertia="shell" />
 </asset>
 <worldbody>
  <body name="robot_base">
   <inertial pos="0 0 0.25" mass="60" diaginertia="3 3 2" />
   <joint name="base_x" type="slide" axis="1 0 0" />
   <joint name="base_y" type="slide" axis="0 1 0" />
   <joint name="base_theta" axis="0 0 1" />
   <geom group="3" contype="0" conaffinity="1" type="cylinder" size="0.22 0.33" pos="0 0 0.37" />
   <geom material="robot_dark" group="1" contype="0" conaffinity="0" type="cylinder" size="0.22 0.1" pos="0 0 0.115" />
   <geom material="robot_grey" group="1" contype="0" conaffinity="0" type="cylinder" size="0.15 0.23" pos="0 0 0.445" />
   <geom material="robot_dark" group="1" contype="0" conaffinity="0" type="cylinder" size="0.19 0.0125" pos="0 0 0.6875" />
   <camera name="exo_camera_1" pos="0 0.335 1.42" xyaxes="-0.1736482 -0.9848078 0 0.6395416 -0.1127684 1" fovy="73" />
   <geom material="robot_dark" group="1" contype="0" conaffinity="0" type="capsule" size="0.011" fromto="-0.13 0.12 0.7 -0.12 0.22 1.2" />
   <geom material="robot_dark" group="1" contype="0" conaffinity="0" type="capsule" size="0.011" fromto="-0.12 0.22 1.2 -0.045 0.335 1.42" />
   <geom material="robot_grey" group="1" contype="0" conaffinity="0" type="box" size="0.018 0.03 0.018" pos="-0.045 0.335 1.42" />
   <camera name="exo_camera_2" pos="0 -0.335 1.42" xyaxes="0.1736482 -0.9848078 0 0.6395416 0.1127684 1" fovy="73" />
   <geom material="robot_dark" group="1" contype="0" conaffinity="0" type="capsule" size="0.011" fromto="-0.13 -0.12 0.7 -0.12 -0.22 1.2" />
   <geom material="robot_dark" group="1" contype="0" conaffinity="0" type="capsule" size="0.011" fromto="-0.12 -0.22 1.2 -0.045 -0.335 1.42" />
   <geom material="robot_grey" group="1" contype="0" conaffinity="0" type="box" size="0.018 0.03 0.018" pos="-0.045 -0.335 1.42" />
   <body name="link0" pos="0 0 0.7" gravcomp="1">
    <geom material="robot_white" group="1" contype="0" conaffinity="0" type="mesh" mesh="panda_link0" />
    <body name="link1" pos="0 0 0.333" euler="0 0 0" gravcomp="1">
     <inertial pos="0 -0.03 -0.06" mass="4.97" diaginertia="0.02982 0.02982 0.02982" />
     <joint name="joint1" range="-2.8973 2.8973" armature="0.3" />
     <geom material="robot_white" group="1" contype="0" conaffinity="0" type="mesh" mesh="panda_link1" />
     <geom group="3" contype="0" conaffinity="1" type="capsule" size="0.06" fromto="0 0 -0.19 0 -0.06 0" />
     <body name="link2" pos="0 0 0" euler="-1.5707963 0 0" gravcomp="1">
      <inertial pos="0 -0.03 0.03" mass="0.65" diaginertia="0.0039 0.0039 0.0039" />
      <joint name="joint2" range="-1.7628 1.7628" armature="0.3" />
      <geom material="robot_white" group="1" contype="0" conaffinity="0" type="mesh" mesh="panda_link2" />
      <geom group="3" contype="0" conaffinity="1" type="capsule" size="0.06" fromto="0 0 0.06 0 -0.17 0" />
      <body name="link3" pos="0 -0.316 0" euler="1.5707963 0 0" gravcomp="1">
       <inertial pos="0.03 0.04 -0.06" mass="3.23" diaginertia="0.01938 0.01938 0.01938" />
       <joint name="joint3" range="-2.8973 2.8973" armature="0.3" />
       <geom material="robot_white" group="1" contype="0" conaffinity="0" type="mesh" mesh="panda_link3" />
       <geom group="3" contype="0" conaffinity="1" type="capsule" size="0.06" fromto="0 0 -0.1 0.0825 0.05 0" />
       <body name="link4" pos="0.0825 0 0" euler="1.5707963 0 0" gravcomp="1">
        <inertial pos="-0.05 0.1 0.03" mass="3.59" diaginertia="0.02154 0.02154 0.02154" />
        <joint name="joint4" range="-3.0718 -0.0698" armature="0.3" />
        <geom material="robot_white" group="1" contype="0" conaffinity="0" type="mesh" mesh="panda_link4" />
        <geom group="3" contype="0" conaffinity="1" type="capsule" size="0.06" fromto="0 0 0.05 -0.0825 0.11 0" />
        <body name="link5" pos="-0.0825 0.384 0" euler="-1.5707963 0 0" gravcomp="1">
         <inertial pos="0 0.04 -0.04" mass="1.23" diaginertia="0.00738 0.00738 0.00738" />
         <joint name="joint5" range="-2.8973 2.8973" armature="0.2" />
         <geom material="robot_white" group="1" contype="0" conaffinity="0" type="mesh" mesh="panda_link5" />
         <geom group="3" contype="0" conaffinity="1" type="capsule" size="0.055" fromto="0 0 -0.24 0 0.03 -0.16" />
         <geom group="3" contype="0" conaffinity="1" type="capsule" size="0.045" fromto="0 0.06 -0.14 0 0.08 0" />
         <body name="link6" pos="0 0 0" euler="1.5707963 0 0" gravcomp="1">
          <inertial pos="0.06 0 0" mass="1.67" diaginertia="0.01002 0.01002 0.01002" />
          <joint name="joint6" range="-0.0175 3.7525" armature="0.2" />
          <geom material="robot_white" group="1" contype="0" conaffinity="0" type="mesh" mesh="panda_link6" />
          <geom group="3" contype="0" conaffinity="1" type="capsule" size="0.048" fromto="0 0 0 0.088 0.025 0" />
          <body name="link7" pos="0.088 0 0" euler="1.5707963 0 0" gravcomp="1">
           <inertial pos="0.01 0 0.06" mass="0.74" diaginertia="0.00444 0.00444 0.00444" />
           <joint name="joint7" range="-2.8973 2.8973" armature="0.2" />
           <geom material="robot_white" group="1" contype="0" conaffinity="0" type="mesh" mesh="panda_link7" />
           <geom group="3" contype="0" conaffinity="1" type="capsule" size="0.044" fromto="0 0 0.02 0 0 0.08" />
           <body name="hand" pos="0 0 0.107" euler="0 0 -0.7853982" gravcomp="1">
            <inertial pos="0 0 0.03" mass="0.73" diaginertia="0.0025 0.001 0.0017" />
            <geom material="robot_white" group="1" contype="0" conaffinity="0" type="mesh" mesh="panda_hand" />
            <geom group="3" contype="0" conaffinity="1" type="box" size="0.028 0.102 0.032" pos="0 0 0.0334" />
            <site name="gripper" pos="0 0 0.1034" group="5" />
            <camera name="wrist_camera" pos="0.075 0 0.02" xyaxes="0 1 0 0.9781476 0 0.2079117" fovy="82" />
            <geom material="robot_dark" group="1" contype="0" conaffinity="0" type="box" size="0.028 0.02 0.009" pos="0.055 0 0" />
            <body name="left_finger" pos="0 0 0.0584" euler="0 0 0" gravcomp="1">
             <inertial pos="0 0.01 0.025" mass="0.015" diaginertia="3e-06 3e-06 1e-06" />
             <joint name="left_finger" type="slide" axis="0 1 0" range="0 0.04" damping="30" armature="0.5" />
             <geom material="robot_dark" group="1" contype="0" conaffinity="0" type="mesh" mesh="panda_finger" />
             <geom group="3" contype="0" conaffinity="1" type="box" size="0.01 0.0105 0.014" pos="0 0.0135 0.022" />
             <geom group="3" contype="0" conaffinity="1" type="box" size="0.009 0.006 0.009" pos="0 0.006 0.045" condim="4" priority="1" friction="1.2 0.02 0.0001" solref="0.016 1" solimp="0.95 0.99 0.001" />
            </body>
            <body name="right_finger" pos="0 0 0.0584" euler="0 0 3.1415927" gravcomp="1">
             <inertial pos="0 0.01 0.025" mass="0.015" diaginertia="3e-06 3e-06 1e-06" />
             <joint name="right_finger" type="slide" axis="0 1 0" range="0 0.04" damping="30" armature="0.5" />
             <geom material="robot_dark" group="1" contype="0" conaffinity="0" type="mesh" mesh="panda_finger" />
             <geom group="3" contype="0" conaffinity="1" type="box" size="0.01 0.0105 0.014" pos="0 0.0135 0.022" />
             <geom group="3" contype="0" conaffinity="1" type="box" size="0.009 0.006 0.009" pos="0 0.006 0.045" condim="4" priority="1" friction="1.2 0.02 0.0001" solref="0.016 1" solimp="0.95 0.99 0.001" />
            </body>
           </body>
          </body>
         </body>
        </body>
       </body>
      </body>
     </body>
    </body>
   </body>
  </body>
  <geom name="ground" type="plane" size="0 0 1" group="3" conaffinity="0" />
  <body name="shell">
   <geom type="box" pos="4.6 5.15 2.625" size="4.6 5.15 0.025" group="1" material="finish_0" contype="0" conaffinity="0" />
   <geom type="box" pos="2.2 7.85 -0.025" size="2.2 2.45 0.025" group="1" material="finish_1" contype="0" conaffinity="0" />
   <geom type="box" pos="2.2 5.4125 1.3" euler="1.5707963 0 0" size="2.2 1.3 0.0125" group="1" material="finish_2" conaffinity="0" />
   <geom type="box" pos="2.2 5.43 0.045" euler="1.5707963 0 0" size="2.2 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="4.3875 7.15 1.3" euler="1.5707963 1.5707963 0" size="1.75 1.3 0.0125" group="1" material="finish_2" conaffinity="0" />
   <geom type="box" pos="4.37 7.15 0.045" euler="1.5707963 1.5707963 0" size="1.75 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="4.3875 10.2 1.3" euler="1.5707963 1.5707963 0" size="0.1 1.3 0.0125" group="1" material="finish_2" conaffinity="0" />
   <geom type="box" pos="4.37 10.2 0.045" euler="1.5707963 1.5707963 0" size="0.1 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="4.3875 9.5 2.6" euler="1.5707963 1.5707963 0" size="0.6 0.52 0.0125" group="1" material="finish_2" contype="0" conaffinity="0" />
   <geom type="box" pos="2.2 10.2875 1.3" euler="1.5707963 3.1415927 0" size="2.2 1.3 0.0125" group="1" material="finish_2" conaffinity="0" />
   <geom type="box" pos="2.2 10.27 0.045" euler="1.5707963 3.1415927 0" size="2.2 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="0.0125 7.85 1.3" euler="1.5707963 -1.5707963 0" size="2.45 1.3 0.0125" group="1" material="finish_2" conaffinity="0" />
   <geom type="box" pos="0.03 7.85 0.045" euler="1.5707963 -1.5707963 0" size="2.45 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="6.8 2.2 -0.025" size="2.4 2.2 0.025" group="1" material="finish_4" contype="0" conaffinity="0" />
   <geom type="box" pos="6.8 0.0125 1.3" euler="1.5707963 0 0" size="2.4 1.3 0.0125" group="1" material="finish_5" conaffinity="0" />
   <geom type="box" pos="6.8 0.03 0.045" euler="1.5707963 0 0" size="2.4 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="9.1875 2.2 1.3" euler="1.5707963 1.5707963 0" size="2.2 1.3 0.0125" group="1" material="finish_5" conaffinity="0" />
   <geom type="box" pos="9.17 2.2 0.045" euler="1.5707963 1.5707963 0" size="2.2 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="8.2775 4.3875 1.3" euler="1.5707963 3.1415927 0" size="0.9225 1.3 0.0125" group="1" material="finish_5" conaffinity="0" />
   <geom type="box" pos="8.2775 4.37 0.045" euler="1.5707963 3.1415927 0" size="0.9225 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="4.9525 4.3875 1.3" euler="1.5707963 3.1415927 0" size="0.5525 1.3 0.0125" group="1" material="finish_5" conaffinity="0" />
   <geom type="box" pos="4.9525 4.37 0.045" euler="1.5707963 3.1415927 0" size="0.5525 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="4.4125 2.2 1.3" euler="1.5707963 -1.5707963 0" size="2.2 1.3 0.0125" group="1" material="finish_5" conaffinity="0" />
   <geom type="box" pos="4.43 2.2 0.045" euler="1.5707963 -1.5707963 0" size="2.2 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="6.8 7.35 -0.025" size="2.4 2.95 0.025" group="1" material="finish_6" contype="0" conaffinity="0" />
   <geom type="box" pos="4.9525 4.4125 1.3" euler="1.5707963 0 0" size="0.5525 1.3 0.0125" group="1" material="finish_7" conaffinity="0" />
   <geom type="box" pos="4.9525 4.43 0.045" euler="1.5707963 0 0" size="0.5525 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="8.2775 4.4125 1.3" euler="1.5707963 0 0" size="0.9225 1.3 0.0125" group="1" material="finish_7" conaffinity="0" />
   <geom type="box" pos="8.2775 4.43 0.045" euler="1.5707963 0 0" size="0.9225 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="9.1875 7.35 1.3" euler="1.5707963 1.5707963 0" size="2.95 1.3 0.0125" group="1" material="finish_7" conaffinity="0" />
   <geom type="box" pos="9.17 7.35 0.045" euler="1.5707963 1.5707963 0" size="2.95 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="6.8 10.2875 1.3" euler="1.5707963 3.1415927 0" size="2.4 1.3 0.0125" group="1" material="finish_7" conaffinity="0" />
   <geom type="box" pos="6.8 10.27 0.045" euler="1.5707963 3.1415927 0" size="2.4 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="4.4125 10.2 1.3" euler="1.5707963 -1.5707963 0" size="0.1 1.3 0.0125" group="1" material="finish_7" conaffinity="0" />
   <geom type="box" pos="4.43 10.2 0.045" euler="1.5707963 -1.5707963 0" size="0.1 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="4.4125 6.65 1.3" euler="1.5707963 -1.5707963 0" size="2.25 1.3 0.0125" group="1" material="finish_7" conaffinity="0" />
   <geom type="box" pos="4.43 6.65 0.045" euler="1.5707963 -1.5707963 0" size="2.25 0.045 0.005" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="4.4125 9.5 2.6" euler="1.5707963 -1.5707963 0" size="0.6 0.52 0.0125" group="1" material="finish_7" contype="0" conaffinity="0" />
   <geom type="box" pos="4.4 8.873 1.037" euler="1.5707963 1.5707963 0" size="0.033 1.037 0.04" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="4.4 10.127 1.037" euler="1.5707963 1.5707963 0" size="0.033 1.037 0.04" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="4.4 9.5 2.109" euler="1.5707963 1.5707963 0" size="0.66 0.035 0.04" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="mesh" pos="8.45 10.2685 1.04" euler="0 0 -1.5707963" mesh="picture_0" group="1" material="finish_8" contype="0" conaffinity="0" />
   <geom type="box" pos="8.977 10.265 1.037" euler="1.5707963 3.1415927 0" size="0.033 1.037 0.01" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="7.923 10.265 1.037" euler="1.5707963 3.1415927 0" size="0.033 1.037 0.01" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="box" pos="8.45 10.265 2.109" euler="1.5707963 3.1415927 0" size="0.56 0.035 0.01" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="mesh" pos="4.427 1.294 1.575" mesh="picture_1" group="1" material="finish_9" contype="0" conaffinity="0" />
   <geom type="mesh" pos="4.431 1.294 1.575" mesh="frame_2" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="mesh" pos="4.448 1.294 1.565" mesh="curtains_3" group="1" material="finish_10" contype="0" conaffinity="0" />
   <geom type="mesh" pos="9.173 0.847 1.575" euler="0 0 3.1415927" mesh="picture_4" group="1" material="finish_9" contype="0" conaffinity="0" />
   <geom type="mesh" pos="9.169 0.847 1.575" euler="0 0 3.1415927" mesh="frame_5" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="mesh" pos="9.152 0.847 1.565" euler="0 0 3.1415927" mesh="curtains_6" group="1" material="finish_10" contype="0" conaffinity="0" />
   <geom type="mesh" pos="7.095 10.273 1.575" euler="0 0 -1.5707963" mesh="picture_7" group="1" material="finish_9" contype="0" conaffinity="0" />
   <geom type="mesh" pos="7.095 10.269 1.575" euler="0 0 -1.5707963" mesh="frame_8" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="mesh" pos="7.095 10.252 1.565" euler="0 0 -1.5707963" mesh="curtains_9" group="1" material="finish_11" contype="0" conaffinity="0" />
   <geom type="mesh" pos="1.459 10.273 1.575" euler="0 0 -1.5707963" mesh="picture_10" group="1" material="finish_9" contype="0" conaffinity="0" />
   <geom type="mesh" pos="1.459 10.269 1.575" euler="0 0 -1.5707963" mesh="frame_11" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="mesh" pos="1.459 10.252 1.565" euler="0 0 -1.5707963" mesh="curtains_12" group="1" material="finish_12" contype="0" conaffinity="0" />
   <geom type="mesh" pos="3.334 10.273 1.575" euler="0 0 -1.5707963" mesh="picture_13" group="1" material="finish_9" contype="0" conaffinity="0" />
   <geom type="mesh" pos="3.334 10.269 1.575" euler="0 0 -1.5707963" mesh="frame_2" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="mesh" pos="3.334 10.252 1.565" euler="0 0 -1.5707963" mesh="curtains_3" group="1" material="finish_12" contype="0" conaffinity="0" />
  </body>
  <light pos="2.2 7.85 2.45" dir="0 0 -1" cutoff="89" exponent="0" castshadow="false" diffuse="0.45 0.44 0.42" specular="0.05 0.05 0.05" attenuation="1 0 0.06" />
  <light pos="6.8 2.2 2.45" dir="0 0 -1" cutoff="89" exponent="0" castshadow="false" diffuse="0.45 0.44 0.42" specular="0.05 0.05 0.05" attenuation="1 0 0.06" />
  <light pos="6.8 7.35 2.45" dir="0 0 -1" cutoff="89" exponent="0" castshadow="false" diffuse="0.45 0.44 0.42" specular="0.05 0.05 0.05" attenuation="1 0 0.06" />
  <body name="refrigerator_1" pos="5.89 0.38 0" euler="0 0 1.5707963">
   <geom type="box" pos="-0.025 0 0.355" size="0.315 0.4 0.355" group="1" material="finish_13" conaffinity="0" />
   <geom type="box" pos="-0.025 -0.385 1.255" size="0.315 0.015 0.545" group="1" material="finish_13" conaffinity="0" />
   <geom type="box" pos="-0.025 0.385 1.255" size="0.315 0.015 0.545" group="1" material="finish_13" conaffinity="0" />
   <geom type="box" pos="-0.325 0 1.24" size="0.015 0.37 0.53" group="1" material="finish_13" conaffinity="0" />
   <geom type="box" pos="-0.025 0 1.785" size="0.315 0.37 0.015" group="1" material="finish_13" conaffinity="0" />
   <geom type="box" pos="-0.01 0 0.715" size="0.3 0.37 0.005" group="1" material="finish_14" conaffinity="0" />
   <geom type="mesh" pos="-0.011 0 1.245" mesh="fridge_lining_14" group="1" material="finish_15" contype="0" conaffinity="0" />
   <geom type="box" pos="0.315 0 0.3773" size="0.025 0.38 0.3087" group="1" material="finish_16" conaffinity="0" />
   <geom type="box" pos="0.295 0 0.349" size="0.005 0.38 0.349" group="1" material="finish_17" contype="0" conaffinity="0" />
   <geom type="box" pos="0.3475 0 0.60368" size="0.0075 0.26 0.0125" group="1" material="finish_18" contype="0" conaffinity="0" />
   <geom type="box" pos="-0.04 0 1.4075" size="0.27 0.37 0.0075" group="1" material="finish_15" conaffinity="0" />
   <body name="refrigerator_1_door">
    <inertial pos="0.351 0 1.25" mass="4" diaginertia="0.5958687 0.4082967 0.1974967" />
    <joint name="refrigerator_1_joint" type="hinge" pos="0.34 0.38 1" axis="0 0 1" range="0 1.6580628" frictionloss="1" stiffness="0" damping="0.3" armature="0.01" />
    <geom type="box" pos="0.315 0 1.25" size="0.025 0.38 0.55" group="1" material="finish_16" />
    <geom type="capsule" pos="0.4 -0.33 1.2" size="0.012 0.2" group="1" material="finish_17" />
    <geom type="mesh" pos="0.4 -0.33 1.2" mesh="bar_posts_15" group="1" material="finish_17" contype="0" conaffinity="0" />
    <geom type="mesh" pos="0.29 0 1.245" mesh="picture_16" group="1" material="finish_19" contype="0" conaffinity="0" />
    <geom type="mesh" pos="0.34 0.18 1.24" mesh="picture_17" group="1" material="finish_20" contype="0" conaffinity="0" />
   </body>
  </body>
  <body name="countertop_1" pos="8.85 3.21 0" euler="0 0 3.1415927">
   <geom type="box" pos="0 0 0.45" size="0.31 1.15 0.45" group="3" conaffinity="0" />
   <geom type="box" pos="0 0 0.88" size="0.31 1.15 0.02" group="1" material="finish_21" contype="0" conaffinity="0" />
   <geom type="box" pos="-0.015 0 0.475" size="0.295 1.14 0.385" group="1" material="finish_22" contype="0" conaffinity="0" />
   <geom type="box" pos="-0.035 0 0.045" size="0.275 1.13 0.045" group="1" material="finish_17" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.2875 -0.57 0.475" mesh="picture_18" group="1" material="finish_23" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.2875 0.57 0.475" mesh="picture_18" group="1" material="finish_23" contype="0" conaffinity="0" />
  </body>
  <body name="stove_1" pos="8.85 1.74 0" euler="0 0 3.1415927">
   <geom type="box" pos="0 0 0.45" size="0.31 0.3 0.45" group="3" conaffinity="0" />
   <geom type="box" pos="-0.005 0 0.445" size="0.305 0.3 0.445" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.305 0 0.46" mesh="picture_19" group="1" material="finish_24" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.895" mesh="mat_20" group="1" material="finish_25" contype="0" conaffinity="0" />
  </body>
  <body name="kitchenunit_1" pos="8.85 0.82 0" euler="0 0 3.1415927">
   <geom type="box" pos="0 0 0.45" size="0.31 0.6 0.45" group="3" conaffinity="0" />
   <geom type="box" pos="-0.18 -0.25 1.03" size="0.1 0.1 0.13" group="3" conaffinity="0" />
   <geom type="box" pos="0 0 0.88" size="0.31 0.6 0.02" group="1" material="finish_21" contype="0" conaffinity="0" />
   <geom type="box" pos="-0.015 0 0.475" size="0.295 0.59 0.385" group="1" material="finish_22" contype="0" conaffinity="0" />
   <geom type="box" pos="-0.035 0 0.045" size="0.275 0.58 0.045" group="1" material="finish_17" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.2875 0 0.475" mesh="picture_21" group="1" material="finish_23" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.04 -0.25 0.902" mesh="mat_22" group="1" material="finish_26" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.18 -0.25 1.03" mesh="tap_23" group="1" material="finish_18" contype="0" conaffinity="0" />
  </body>
  <body name="microwaveoven_1" pos="8.75 4.065 0.9" euler="0 0 3.1415927">
   <geom type="box" pos="0 0 0.16" size="0.18 0.275 0.16" group="3" conaffinity="0" />
   <geom type="cylinder" pos="0.18 0.19525 0.2432" euler="0 1.5707963 1.5707963" size="0.026 0.002" group="1" material="finish_17" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.002 0 0.16" mesh="casing_24" group="1" material="finish_3" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.171 0 0.16" mesh="picture_25" group="1" material="finish_27" contype="0" conaffinity="0" />
   <body name="microwaveoven_1_button">
    <inertial pos="0.19 0.19525 0.2432" mass="0.02" diaginertia="7.3e-06 5.3e-06 5.3e-06" />
    <joint name="microwaveoven_1_joint" type="slide" pos="0.2 0.19525 0.2432" axis="-1 0 0" range="0 0.008" frictionloss="0" stiffness="300" damping="6" armature="0.05" />
    <geom type="cylinder" pos="0.19 0.19525 0.2432" euler="0 1.5707963 1.5707963" size="0.02 0.01" group="1" material="finish_28" />
   </body>
  </body>
  <body name="coffeemaker_1" pos="8.72 0.57 0.9" euler="0 0 3.1415927">
   <geom type="box" pos="0 0 0.19" size="0.15 0.13 0.19" group="3" conaffinity="0" />
   <geom type="cylinder" pos="0.15 0 0.323" euler="0 1.5707963 1.5707963" size="0.026 0.002" group="1" material="finish_17" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.0171" mesh="casing_26" group="1" material="finish_29" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.099 0 0.1615" mesh="casing_27" group="1" material="finish_30" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.3268" mesh="casing_28" group="1" material="finish_29" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="carafe_29" group="1" material="finish_31" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="carafe_trim_30" group="1" material="finish_29" contype="0" conaffinity="0" />
   <body name="coffeemaker_1_button">
    <inertial pos="0.16 0 0.323" mass="0.02" diaginertia="7.3e-06 5.3e-06 5.3e-06" />
    <joint name="coffeemaker_1_joint" type="slide" pos="0.17 0 0.323" axis="-1 0 0" range="0 0.008" frictionloss="0" stiffness="300" damping="6" armature="0.05" />
    <geom type="cylinder" pos="0.16 0 0.323" euler="0 1.5707963 1.5707963" size="0.02 0.01" group="1" material="finish_32" />
   </body>
  </body>
  <body name="ashcan_1" pos="5.181 0.19 0" euler="0 0 1.5707963">
   <geom type="box" pos="0 0 0.25" size="0.15 0.15 0.25" group="3" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="bin_body_31" group="1" material="finish_33" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="bin_trim_32" group="1" material="finish_29" contype="0" conaffinity="0" />
  </body>
  <body name="stool_1" pos="4.62 4.18 0" euler="0 0 -1.5707963">
   <geom type="box" pos="0 0 0.31" size="0.18 0.18 0.31" group="3" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="stool_frame_33" group="1" material="finish_34" contype="0" conaffinity="0" />
  </body>
  <body name="painting_1" pos="8.349 4.36 1.35" euler="0 0 -1.5707963">
   <geom type="box" pos="0 0 0.25" size="0.015 0.55 0.25" group="3" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.25" mesh="frame_34" group="1" material="finish_29" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.0045 0 0.25" mesh="picture_35" group="1" material="finish_35" contype="0" conaffinity="0" />
  </body>
  <body name="stand_1" pos="4.665 5.664 0" euler="0 0 0">
   <geom type="box" pos="0 0 0.275" size="0.225 0.75 0.275" group="3" conaffinity="0" />
   <geom type="box" pos="0 0 0.5375" size="0.225 0.75 0.0125" group="1" material="finish_36" contype="0" conaffinity="0" />
   <geom type="box" pos="-0.01 0 0.323" size="0.215 0.74 0.202" group="1" material="finish_37" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.21 0 0.323" mesh="picture_36" group="1" material="finish_38" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.0605" mesh="tapered_legs_37" group="1" material="finish_39" contype="0" conaffinity="0" />
  </body>
  <body name="television_1" pos="4.57 5.664 0.55" euler="0 0 0">
   <geom type="box" pos="0 0 0.33" size="0.1 0.5 0.33" group="3" conaffinity="0" />
   <geom type="box" pos="0 0 0.3696" size="0.02 0.5 0.2904" group="1" material="finish_29" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.021 0 0.3721" mesh="picture_38" group="1" material="finish_40" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 0.0396" size="0.01 0.05 0.0396" group="1" material="finish_17" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.007" mesh="casing_39" group="1" material="finish_17" contype="0" conaffinity="0" />
  </body>
  <body name="sofa_1" pos="8.71 5.664 0" euler="0 0 3.1415927">
   <geom type="box" pos="0 0 0.225" size="0.45 1.05 0.225" group="3" conaffinity="0" />
   <geom type="box" pos="-0.315 0 0.425" size="0.135 1.05 0.425" group="3" conaffinity="0" />
   <geom type="box" pos="0 -0.965 0.309" size="0.45 0.085 0.309" group="3" conaffinity="0" />
   <geom type="box" pos="0 0.965 0.309" size="0.45 0.085 0.309" group="3" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.055" mesh="square_legs_40" group="1" material="finish_41" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.005 0 0.198" mesh="casing_41" group="1" material="finish_42" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.3825 0 0.436" mesh="casing_42" group="1" material="finish_42" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 -0.965 0.354" mesh="cushion_43" group="1" material="finish_42" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0.965 0.354" mesh="cushion_43" group="1" material="finish_42" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.095 -0.44 0.369" mesh="cushion_44" group="1" material="finish_43" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.295 -0.44 0.635" mesh="bolster_45" group="1" material="finish_44" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.095 0.44 0.369" mesh="cushion_44" group="1" material="finish_43" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.295 0.44 0.635" mesh="bolster_45" group="1" material="finish_44" contype="0" conaffinity="0" />
  </body>
  <body name="rug_1" pos="7.16 5.664 0" euler="0 0 3.1415927">
   <geom type="mesh" pos="0 0 0.003" mesh="mat_46" group="1" material="finish_45" contype="0" conaffinity="0" />
  </body>
  <body name="diningtable_1" pos="7.337 8.28 0" euler="0 0 -1.5707963">
   <geom type="box" pos="0 0 0.375" size="0.45 0.95 0.375" group="3" conaffinity="0" />
   <geom type="box" pos="0 0 0.7325" size="0.45 0.95 0.0175" group="1" material="finish_36" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 0.6775" size="0.387 0.817 0.0375" group="1" material="finish_46" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.3575" mesh="turned_legs_47" group="1" material="finish_46" contype="0" conaffinity="0" />
  </body>
  <body name="chair_1" pos="6.805 8.84 0" euler="0 0 -1.5707963">
   <geom type="box" pos="0 0 0.2288" size="0.23 0.22 0.2288" group="3" conaffinity="0" />
   <geom type="box" pos="-0.207 0 0.44" size="0.023 0.22 0.44" group="3" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="chair_frame_48" group="1" material="finish_37" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.0161 0 0.4356" mesh="casing_49" group="1" material="finish_43" contype="0" conaffinity="0" />
  </body>
  <body name="chair_2" pos="7.337 8.84 0" euler="0 0 -1.5707963">
   <geom type="box" pos="0 0 0.2288" size="0.23 0.22 0.2288" group="3" conaffinity="0" />
   <geom type="box" pos="-0.207 0 0.44" size="0.023 0.22 0.44" group="3" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="chair_frame_48" group="1" material="finish_37" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.0161 0 0.4356" mesh="casing_49" group="1" material="finish_43" contype="0" conaffinity="0" />
  </body>
  <body name="chair_3" pos="7.869 8.84 0" euler="0 0 -1.5707963">
   <geom type="box" pos="0 0 0.2288" size="0.23 0.22 0.2288" group="3" conaffinity="0" />
   <geom type="box" pos="-0.207 0 0.44" size="0.023 0.22 0.44" group="3" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="chair_frame_48" group="1" material="finish_37" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.0161 0 0.4356" mesh="casing_49" group="1" material="finish_43" contype="0" conaffinity="0" />
  </body>
  <body name="table_1" pos="4.68 8.35 0" euler="0 0 0">
   <geom type="box" pos="0 0 0.6475" size="0.24 0.36 0.0125" group="1" material="finish_36" conaffinity="0" />
   <geom type="box" pos="-0.009 0.346 0.5685" size="0.231 0.009 0.0665" group="1" material="finish_37" conaffinity="0" />
   <geom type="box" pos="-0.009 -0.346 0.5685" size="0.231 0.009 0.0665" group="1" material="finish_37" conaffinity="0" />
   <geom type="box" pos="-0.23 0 0.5685" size="0.01 0.337 0.0665" group="1" material="finish_37" conaffinity="0" />
   <geom type="box" pos="0.212 0 0.6305" size="0.01 0.337 0.0045" group="1" material="finish_37" contype="0" conaffinity="0" />
   <geom type="box" pos="-0.009 0 0.251" size="0.231 0.36 0.251" group="3" conaffinity="0" />
   <geom type="box" pos="-0.009 0 0.4895" size="0.231 0.355 0.0125" group="1" material="finish_37" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.009 0 0.2385" mesh="tapered_legs_50" group="1" material="finish_37" contype="0" conaffinity="0" />
   <geom type="box" pos="-0.01 0 0.1757" size="0.192 0.3096 0.009" group="1" material="finish_36" contype="0" conaffinity="0" />
   <body name="table_1_drawer">
    <inertial pos="0.0385 0 0.562" mass="1.5" diaginertia="0.0634945 0.0354901 0.0937986" />
    <joint name="table_1_joint" type="slide" pos="0.28 0 0.58" axis="1 0 0" range="0 0.41" frictionloss="3" stiffness="0" damping="0.9" armature="0.05" />
    <geom type="box" pos="0.231 0 0.562" size="0.009 0.349 0.072" group="1" material="finish_37" />
    <geom type="box" pos="0.002 0 0.509" size="0.22 0.335 0.005" group="1" material="finish_47" />
    <geom type="box" pos="-0.213 0 0.569" euler="0 1.5707963 1.5707963" size="0.335 0.055 0.005" group="1" material="finish_48" />
    <geom type="box" pos="0.007 0.33 0.569" euler="1.5707963 0 0" size="0.215 0.055 0.005" group="1" material="finish_48" />
    <geom type="box" pos="0.007 -0.33 0.569" euler="1.5707963 0 0" size="0.215 0.055 0.005" group="1" material="finish_48" />
    <geom type="mesh" pos="0.24 0 0.562" mesh="picture_51" group="1" material="finish_49" contype="0" conaffinity="0" />
    <geom type="cylinder" pos="0.24 0 0.58" euler="0 1.5707963 1.5707963" size="0.028 0.003" group="1" material="finish_39" contype="0" conaffinity="0" />
    <geom type="box" pos="0.2675 0 0.58" size="0.0275 0.015 0.0125" group="1" material="finish_39" />
   </body>
  </body>
  <body name="desklamp_1" pos="4.58 8.56 0.66" euler="0 0 0">
   <geom type="box" pos="0 0 0.2" size="0.11 0.11 0.2" group="3" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="lamp_foot_52" group="1" material="finish_18" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.31" mesh="lamp_shade_53" group="1" material="finish_50" contype="0" conaffinity="0" />
  </body>
  <body name="armchair_1" pos="4.85 7.396 0" euler="0 0 0">
   <geom type="box" pos="0 0 0.225" size="0.41 0.43 0.225" group="3" conaffinity="0" />
   <geom type="box" pos="-0.287 0 0.425" size="0.123 0.43 0.425" group="3" conaffinity="0" />
   <geom type="box" pos="0 -0.3569 0.309" size="0.41 0.0731 0.309" group="3" conaffinity="0" />
   <geom type="box" pos="0 0.3569 0.309" size="0.41 0.0731 0.309" group="3" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.055" mesh="square_legs_54" group="1" material="finish_41" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.005 0 0.198" mesh="casing_55" group="1" material="finish_42" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.3485 0 0.436" mesh="casing_56" group="1" material="finish_42" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 -0.3569 0.354" mesh="cushion_57" group="1" material="finish_42" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0.3569 0.354" mesh="cushion_57" group="1" material="finish_42" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.083 0 0.369" mesh="cushion_58" group="1" material="finish_43" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.267 0 0.635" mesh="bolster_59" group="1" material="finish_44" contype="0" conaffinity="0" />
  </body>
  <body name="shelf_1" pos="5.895 10.1 0" euler="0 0 -1.5707963">
   <geom type="box" pos="0 0 0.85" size="0.16 0.45 0.85" group="3" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.845" mesh="shelf_frame_60" group="1" material="finish_51" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 0.0475" size="0.16 0.45 0.0125" group="1" material="finish_36" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 0.4575" size="0.16 0.45 0.0125" group="1" material="finish_36" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 0.8675" size="0.16 0.45 0.0125" group="1" material="finish_36" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 1.2775" size="0.16 0.45 0.0125" group="1" material="finish_36" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 1.6875" size="0.16 0.45 0.0125" group="1" material="finish_36" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0.045 0.1994" mesh="row_of_books_61" group="1" material="finish_52" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0.18 0.6094" mesh="row_of_books_62" group="1" material="finish_52" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 -0.126 1.0194" mesh="row_of_books_63" group="1" material="finish_52" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0.045 1.4294" mesh="row_of_books_64" group="1" material="finish_52" contype="0" conaffinity="0" />
  </body>
  <body name="floorlamp_1" pos="4.64 4.676 0" euler="0 0 0">
   <geom type="box" pos="0 0 0.8" size="0.2 0.2 0.8" group="3" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="lamp_pole_65" group="1" material="finish_18" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 1.44" mesh="lamp_shade_66" group="1" material="finish_50" contype="0" conaffinity="0" />
  </body>
  <body name="painting_2" pos="4.942 10.26 1.35" euler="0 0 -1.5707963">
   <geom type="box" pos="0 0 0.3" size="0.015 0.25 0.3" group="3" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.3" mesh="frame_67" group="1" material="finish_29" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.0045 0 0.3" mesh="picture_68" group="1" material="finish_53" contype="0" conaffinity="0" />
  </body>
  <body name="painting_3" pos="9.16 5.923 1.35" euler="0 0 3.1415927">
   <geom type="box" pos="0 0 0.25" size="0.015 0.55 0.25" group="3" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.25" mesh="frame_34" group="1" material="finish_54" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.0045 0 0.25" mesh="picture_35" group="1" material="finish_53" contype="0" conaffinity="0" />
  </body>
  <body name="bed_1" pos="2.639 6.44 0" euler="0 0 1.5707963">
   <geom type="box" pos="0 0 0.275" size="1 0.8 0.275" group="3" conaffinity="0" />
   <geom type="box" pos="-0.97 0 0.5" size="0.03 0.8 0.5" group="3" conaffinity="0" />
   <geom type="box" pos="-0.725 0 0.335" size="0.275 0.8 0.335" group="3" conaffinity="0" />
   <geom type="mesh" pos="-0.97 0 0.5" mesh="casing_69" group="1" material="finish_55" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.005 0 0.20075" mesh="casing_70" group="1" material="finish_55" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.055" mesh="square_legs_71" group="1" material="finish_56" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.005 0 0.405" mesh="casing_72" group="1" material="finish_57" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.375 0 0.39775" mesh="casing_73" group="1" material="finish_58" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.28 0 0.42625" mesh="casing_74" group="1" material="finish_59" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.685 -0.368 0.595" mesh="puff_75" group="1" material="finish_57" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.685 0.368 0.595" mesh="puff_75" group="1" material="finish_57" contype="0" conaffinity="0" />
  </body>
  <body name="table_2" pos="3.999 5.68 0" euler="0 0 1.5707963">
   <geom type="box" pos="0 0 0.6475" size="0.24 0.36 0.0125" group="1" material="finish_55" conaffinity="0" />
   <geom type="box" pos="-0.009 0.346 0.5685" size="0.231 0.009 0.0665" group="1" material="finish_46" conaffinity="0" />
   <geom type="box" pos="-0.009 -0.346 0.5685" size="0.231 0.009 0.0665" group="1" material="finish_46" conaffinity="0" />
   <geom type="box" pos="-0.23 0 0.5685" size="0.01 0.337 0.0665" group="1" material="finish_46" conaffinity="0" />
   <geom type="box" pos="0.212 0 0.6305" size="0.01 0.337 0.0045" group="1" material="finish_46" contype="0" conaffinity="0" />
   <geom type="box" pos="-0.009 0 0.251" size="0.231 0.36 0.251" group="3" conaffinity="0" />
   <geom type="box" pos="-0.009 0 0.4895" size="0.231 0.355 0.0125" group="1" material="finish_46" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.009 0 0.2385" mesh="square_legs_76" group="1" material="finish_46" contype="0" conaffinity="0" />
   <geom type="box" pos="-0.01 0 0.1757" size="0.192 0.3096 0.009" group="1" material="finish_55" contype="0" conaffinity="0" />
   <body name="table_2_drawer">
    <inertial pos="0.0385 0 0.562" mass="1.5" diaginertia="0.0634945 0.0354901 0.0937986" />
    <joint name="table_2_joint" type="slide" pos="0.28 0 0.58" axis="1 0 0" range="0 0.41" frictionloss="3" stiffness="0" damping="0.9" armature="0.05" />
    <geom type="box" pos="0.231 0 0.562" size="0.009 0.349 0.072" group="1" material="finish_46" />
    <geom type="box" pos="0.002 0 0.509" size="0.22 0.335 0.005" group="1" material="finish_47" />
    <geom type="box" pos="-0.213 0 0.569" euler="0 1.5707963 1.5707963" size="0.335 0.055 0.005" group="1" material="finish_48" />
    <geom type="box" pos="0.007 0.33 0.569" euler="1.5707963 0 0" size="0.215 0.055 0.005" group="1" material="finish_48" />
    <geom type="box" pos="0.007 -0.33 0.569" euler="1.5707963 0 0" size="0.215 0.055 0.005" group="1" material="finish_48" />
    <geom type="mesh" pos="0.24 0 0.562" mesh="picture_51" group="1" material="finish_60" contype="0" conaffinity="0" />
    <geom type="cylinder" pos="0.24 0 0.58" euler="0 1.5707963 1.5707963" size="0.028 0.003" group="1" material="finish_17" contype="0" conaffinity="0" />
    <geom type="box" pos="0.2675 0 0.58" size="0.0275 0.015 0.0125" group="1" material="finish_17" />
   </body>
  </body>
  <body name="desklamp_2" pos="3.789 5.58 0.66" euler="0 0 1.5707963">
   <geom type="box" pos="0 0 0.2" size="0.11 0.11 0.2" group="3" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="lamp_foot_52" group="1" material="finish_39" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.31" mesh="lamp_shade_53" group="1" material="finish_50" contype="0" conaffinity="0" />
  </body>
  <body name="table_3" pos="1.279 5.68 0" euler="0 0 1.5707963">
   <geom type="box" pos="0 0 0.6475" size="0.24 0.36 0.0125" group="1" material="finish_55" conaffinity="0" />
   <geom type="box" pos="-0.009 0.346 0.5685" size="0.231 0.009 0.0665" group="1" material="finish_46" conaffinity="0" />
   <geom type="box" pos="-0.009 -0.346 0.5685" size="0.231 0.009 0.0665" group="1" material="finish_46" conaffinity="0" />
   <geom type="box" pos="-0.23 0 0.5685" size="0.01 0.337 0.0665" group="1" material="finish_46" conaffinity="0" />
   <geom type="box" pos="0.212 0 0.6305" size="0.01 0.337 0.0045" group="1" material="finish_46" contype="0" conaffinity="0" />
   <geom type="box" pos="-0.009 0 0.251" size="0.231 0.36 0.251" group="3" conaffinity="0" />
   <geom type="box" pos="-0.009 0 0.4895" size="0.231 0.355 0.0125" group="1" material="finish_46" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.009 0 0.2385" mesh="square_legs_76" group="1" material="finish_46" contype="0" conaffinity="0" />
   <geom type="box" pos="-0.01 0 0.1757" size="0.192 0.3096 0.009" group="1" material="finish_55" contype="0" conaffinity="0" />
   <body name="table_3_drawer">
    <inertial pos="0.0385 0 0.562" mass="1.5" diaginertia="0.0634945 0.0354901 0.0937986" />
    <joint name="table_3_joint" type="slide" pos="0.28 0 0.58" axis="1 0 0" range="0 0.41" frictionloss="3" stiffness="0" damping="0.9" armature="0.05" />
    <geom type="box" pos="0.231 0 0.562" size="0.009 0.349 0.072" group="1" material="finish_46" />
    <geom type="box" pos="0.002 0 0.509" size="0.22 0.335 0.005" group="1" material="finish_47" />
    <geom type="box" pos="-0.213 0 0.569" euler="0 1.5707963 1.5707963" size="0.335 0.055 0.005" group="1" material="finish_48" />
    <geom type="box" pos="0.007 0.33 0.569" euler="1.5707963 0 0" size="0.215 0.055 0.005" group="1" material="finish_48" />
    <geom type="box" pos="0.007 -0.33 0.569" euler="1.5707963 0 0" size="0.215 0.055 0.005" group="1" material="finish_48" />
    <geom type="mesh" pos="0.24 0 0.562" mesh="picture_51" group="1" material="finish_60" contype="0" conaffinity="0" />
    <geom type="cylinder" pos="0.24 0 0.58" euler="0 1.5707963 1.5707963" size="0.028 0.003" group="1" material="finish_17" contype="0" conaffinity="0" />
    <geom type="box" pos="0.2675 0 0.58" size="0.0275 0.015 0.0125" group="1" material="finish_17" />
   </body>
  </body>
  <body name="chestofdrawers_1" pos="0.29 8.022 0" euler="0 0 0">
   <geom type="box" pos="0 0 0.8675" size="0.25 0.75 0.0125" group="1" material="finish_55" conaffinity="0" />
   <geom type="box" pos="-0.009 0.6235 0.7685" size="0.241 0.1215 0.0865" group="1" material="finish_61" conaffinity="0" />
   <geom type="box" pos="-0.009 -0.6235 0.7685" size="0.241 0.1215 0.0865" group="1" material="finish_61" conaffinity="0" />
   <geom type="box" pos="-0.235 0 0.7685" size="0.015 0.502 0.0865" group="1" material="finish_61" conaffinity="0" />
   <geom type="box" pos="0.222 0 0.8505" size="0.01 0.502 0.0045" group="1" material="finish_61" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 0.334" size="0.25 0.75 0.334" group="3" conaffinity="0" />
   <geom type="box" pos="-0.009 0 0.391" size="0.241 0.745 0.291" group="1" material="finish_61" conaffinity="0" />
   <geom type="mesh" pos="0.241 0 0.3885" mesh="picture_77" group="1" material="finish_62" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.01 0 0.05" mesh="square_legs_78" group="1" material="finish_63" contype="0" conaffinity="0" />
   <body name="chestofdrawers_1_drawer">
    <inertial pos="0.0435 0 0.762" mass="1.5" diaginertia="0.136332 0.0384251 0.1662911" />
    <joint name="chestofdrawers_1_joint" type="slide" pos="0.29 0 0.784" axis="1 0 0" range="0 0.42" frictionloss="3" stiffness="0" damping="0.9" armature="0.05" />
    <geom type="box" pos="0.241 0 0.762" size="0.009 0.514 0.092" group="1" material="finish_61" />
    <geom type="box" pos="0.007 0 0.689" size="0.225 0.5 0.005" group="1" material="finish_47" />
    <geom type="box" pos="-0.213 0 0.769" euler="0 1.5707963 1.5707963" size="0.5 0.075 0.005" group="1" material="finish_48" />
    <geom type="box" pos="0.012 0.495 0.769" euler="1.5707963 0 0" size="0.22 0.075 0.005" group="1" material="finish_48" />
    <geom type="box" pos="0.012 -0.495 0.769" euler="1.5707963 0 0" size="0.22 0.075 0.005" group="1" material="finish_48" />
    <geom type="mesh" pos="0.25 0 0.762" mesh="picture_79" group="1" material="finish_64" contype="0" conaffinity="0" />
    <geom type="cylinder" pos="0.25 0 0.784" euler="0 1.5707963 1.5707963" size="0.028 0.003" group="1" material="finish_17" contype="0" conaffinity="0" />
    <geom type="box" pos="0.2775 0 0.784" size="0.0275 0.015 0.0125" group="1" material="finish_17" />
   </body>
  </body>
  <body name="statue_1" pos="0.13 7.442 0.88" euler="0 0 0">
   <geom type="box" pos="0 0 0.13" size="0.06 0.13 0.13" group="3" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="horse_80" group="1" material="finish_3" contype="0" conaffinity="0" />
  </body>
  <body name="desk_1" pos="2.529 9.96 0" euler="0 0 -1.5707963">
   <geom type="box" pos="0 0 0.375" size="0.3 0.85 0.375" group="3" conaffinity="0" />
   <geom type="box" pos="0 0 0.735" size="0.3 0.85 0.015" group="1" material="finish_55" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0.585 0.36" size="0.28 0.245 0.36" group="1" material="finish_46" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.286 0.585 0.38" mesh="picture_81" group="1" material="finish_65" contype="0" conaffinity="0" />
   <geom type="box" pos="0 -0.815 0.36" size="0.28 0.015 0.36" group="1" material="finish_46" contype="0" conaffinity="0" />
   <geom type="box" pos="-0.26 -0.23 0.52875" size="0.01 0.57 0.19125" group="1" material="finish_66" contype="0" conaffinity="0" />
  </body>
  <body name="chair_4" pos="1.979 9.55 0" euler="0 0 1.5707963">
   <geom type="box" pos="0 0 0.2288" size="0.23 0.22 0.2288" group="3" conaffinity="0" />
   <geom type="box" pos="-0.207 0 0.44" size="0.023 0.22 0.44" group="3" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="chair_frame_48" group="1" material="finish_61" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0.0161 0 0.4356" mesh="casing_49" group="1" material="finish_67" contype="0" conaffinity="0" />
  </body>
  <body name="laptop_1" pos="2.729 9.805 0.75" euler="0 0 -1.5707963">
   <geom type="box" pos="0 0 0.006" size="0.115 0.16 0.006" group="1" material="finish_17" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.012" mesh="mat_82" group="1" material="finish_68" contype="0" conaffinity="0" />
   <body name="laptop_1_lid" gravcomp="1">
    <inertial pos="0 0 0.016" mass="0.25" diaginertia="0.0021367 0.0011054 0.0032374" />
    <joint name="laptop_1_joint" type="hinge" pos="-0.115 0 0.012" axis="0 -1 0" range="0 1.7453293" frictionloss="0.04" stiffness="0" damping="0.012" armature="0.01" />
    <geom type="box" pos="0 0 0.016" size="0.115 0.16 0.004" group="1" material="finish_17" />
    <geom type="mesh" pos="0 0 0.012" mesh="lid_screen_83" group="1" material="finish_69" contype="0" conaffinity="0" />
   </body>
  </body>
  <body name="desklamp_3" pos="3.229 10.12 0.75" euler="0 0 -1.5707963">
   <geom type="box" pos="0 0 0.2" size="0.11 0.11 0.2" group="3" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="lamp_foot_52" group="1" material="finish_18" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.31" mesh="lamp_shade_53" group="1" material="finish_50" contype="0" conaffinity="0" />
  </body>
  <body name="painting_4" pos="1.566 5.44 1.35" euler="0 0 1.5707963">
   <geom type="box" pos="0 0 0.3" size="0.015 0.3 0.3" group="3" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.3" mesh="frame_84" group="1" material="finish_54" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.0045 0 0.3" mesh="picture_85" group="1" material="finish_70" contype="0" conaffinity="0" />
  </body>
  <body name="painting_5" pos="3.372 5.44 1.35" euler="0 0 1.5707963">
   <geom type="box" pos="0 0 0.3" size="0.015 0.45 0.3" group="3" conaffinity="0" />
   <geom type="mesh" pos="0 0 0.3" mesh="frame_86" group="1" material="finish_54" contype="0" conaffinity="0" />
   <geom type="mesh" pos="-0.0045 0 0.3" mesh="picture_87" group="1" material="finish_35" contype="0" conaffinity="0" />
  </body>
  <body name="cellulartelephone_1" pos="5.09 7.254 0.45" euler="0 0 1.575">
   <freejoint name="cellulartelephone_1_joint" />
   <geom type="box" pos="0 0 0.008" size="0.066 0.033 0.008" group="3" mass="0.14" />
   <geom type="mesh" pos="0 0 0.008" mesh="phone_body_88" group="1" material="finish_71" contype="0" conaffinity="0" />
  </body>
  <body name="ladle_1" pos="8.727 2.245 0.9" euler="0 0 -2.052">
   <freejoint name="ladle_1_joint" />
   <geom type="box" pos="-0.082 0 0.017" size="0.028 0.028 0.017" group="3" mass="0.0491502" />
   <geom type="box" pos="0.0305 0 0.011" size="0.0845 0.009 0.011" group="3" mass="0.0308498" />
   <geom type="mesh" pos="0 0 0" mesh="ladle_steel_89" group="1" material="finish_18" contype="0" conaffinity="0" />
   <geom type="capsule" pos="0.06 0 0.009" euler="0 1.5707963 1.5707963" size="0.009 0.046" group="1" material="finish_72" contype="0" conaffinity="0" />
  </body>
  <body name="remotecontrol_1" pos="8.413 6.413 0.45" euler="0 0 0.801">
   <freejoint name="remotecontrol_1_joint" />
   <geom type="box" pos="0 0 0.011" size="0.0775 0.022 0.011" group="3" mass="0.1" />
   <geom type="mesh" pos="0 0 0.011" mesh="remote_body_90" group="1" material="finish_73" contype="0" conaffinity="0" />
  </body>
  <body name="book_1" pos="1.843 9.807 0.75" euler="0 0 -1.068">
   <freejoint name="book_1_joint" />
   <geom type="box" pos="0 0 0.012" size="0.053 0.034 0.012" group="3" mass="0.15" />
   <geom type="mesh" pos="0 0 0" mesh="book_cover_91" group="1" material="finish_74" contype="0" conaffinity="0" />
   <geom type="box" pos="0 0 0.012" size="0.05 0.0315 0.0095" group="1" material="finish_57" contype="0" conaffinity="0" />
  </body>
  <body name="keychain_1" pos="1.077 5.8 0.66" euler="0 0 0.213">
   <freejoint name="keychain_1_joint" />
   <geom type="box" pos="0 0 0.008" size="0.05 0.025 0.008" group="3" mass="0.06" />
   <geom type="mesh" pos="0 0 0" mesh="steel_key_92" group="1" material="finish_18" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="brass_key_93" group="1" material="finish_75" contype="0" conaffinity="0" />
  </body>
  <body name="alarmclock_1" pos="4.807 8.144 0.66" euler="0 0 0.353">
   <freejoint name="alarmclock_1_joint" />
   <geom type="box" pos="0 0 0.043" size="0.037 0.02 0.043" group="3" mass="0.14" />
   <geom type="mesh" pos="0 0 0" mesh="clock_case_94" group="1" material="finish_76" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="clock_bells_95" group="1" material="finish_18" contype="0" conaffinity="0" />
   <geom type="mesh" pos="0 0 0" mesh="clock_dials_96" group="1" material="finish_77" contype="0" conaffinity="0" />
  </body>
 </worldbody>
 <contact>
  <exclude body1="refrigerator_1" body2="refrigerator_1_door" />
  <exclude body1="microwaveoven_1" body2="microwaveoven_1_button" />
  <exclude body1="coffeemaker_1" body2="coffeemaker_1_button" />
  <exclude body1="table_1" body2="table_1_drawer" />
  <exclude body1="table_2" body2="table_2_drawer" />
  <exclude body1="table_3" body2="table_3_drawer" />
  <exclude body1="chestofdrawers_1" body2="chestofdrawers_1_drawer" />
  <exclude body1="laptop_1" body2="laptop_1_lid" />
 </contact>
 <equality>
  <joint joint1="left_finger" joint2="right_finger" solref="0.016 1" solimp="0.95 0.99 0.001" />
 </equality>
 <actuator>
  <position name="base_x" joint="base_x" kp="100000" kv="5000" timeconst="0.04" forcerange="-1500 1500" />
  <position name="base_y" joint="base_y" kp="100000" kv="5000" timeconst="0.04" forcerange="-1500 1500" />
  <position name="base_theta" joint="base_theta" kp="5000" kv="250" timeconst="0.04" forcerange="-300 300" />
  <position name="joint1" joint="joint1" inheritrange="1" kp="2000" kv="100" timeconst="0.04" forcerange="-87 87" />
  <position name="joint2" joint="joint2" inheritrange="1" kp="2000" kv="100" timeconst="0.04" forcerange="-87 87" />
  <position name="joint3" joint="joint3" inheritrange="1" kp="2000" kv="100" timeconst="0.04" forcerange="-87 87" />
  <position name="joint4" joint="joint4" inheritrange="1" kp="2000" kv="100" timeconst="0.04" forcerange="-87 87" />
  <position name="joint5" joint="joint5" inheritrange="1" kp="500" kv="25" timeconst="0.04" forcerange="-12 12" />
  <position name="joint6" joint="joint6" inheritrange="1" kp="500" kv="25" timeconst="0.04" forcerange="-12 12" />
  <position name="joint7" joint="joint7" inheritrange="1" kp="500" kv="25" timeconst="0.04" forcerange="-12 12" />
  <position name="gripper" joint="left_finger" kp="2000" ctrlrange="-0.02 0.04" forcerange="-50 50" />
 </actuator>
</mujoco>
